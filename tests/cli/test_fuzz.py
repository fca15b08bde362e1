"""A short, seeded run of scripts/fuzz."""

import os
import subprocess

from harness import ROOT, HeddleTest


class Fuzz(HeddleTest):
    def test_the_trace_reader(self) -> None:
        fuzzer = subprocess.run(
            [ROOT / "scripts/fuzz", "-seed=1", "-runs=2000"],
            env={**os.environ, "FUZZ_DIR": str(self.folder)},
            capture_output=True,
            errors="replace",
        )
        self.assertEqual(fuzzer.returncode, 0, fuzzer.stderr[-4000:])
        self.assertIn("Done 2000 runs", fuzzer.stderr)
