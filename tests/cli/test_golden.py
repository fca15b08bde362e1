"""The report of each stored trace in golden/, word for word.

No search runs here, so a change of strategy changes nothing. To rewrite the reports after a change
of wording, run this with HEDDLE_GOLDEN=reports. HEDDLE_GOLDEN=traces first finds each failure anew.
"""

import os
import shutil
import subprocess

from harness import COMPILERS, HEDDLE, ROOT, HeddleTest

GOLDEN = ROOT / "tests/cli/golden"
UPDATE = os.environ.get("HEDDLE_GOLDEN")


class Golden(HeddleTest):
    def record(self, name: str) -> None:
        (source,) = (ROOT / "tests/programs/buggy").glob(f"{name}.*")
        compiler, flags = COMPILERS[source.suffix]
        instrumented = [HEDDLE, "cc" if source.suffix == ".c" else "c++"]
        command = instrumented if "// build: instrumented" in source.read_text() else [compiler]
        shutil.copy(source, self.folder)
        flags = [*flags, f"-fdebug-prefix-map={self.folder}=.", source.name, "-o", name]
        subprocess.run([*command, *flags], cwd=self.folder, check=True)
        shutil.copy(self.folder / self.search("-n", 100_000, f"./{name}").failure["trace"], GOLDEN / f"{name}.trace")

    def test_reports(self) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "COLUMNS"}
        names = sorted(trace.stem for trace in GOLDEN.glob("*.trace"))
        self.assertGreaterEqual(len(names), 12)
        for name in names:
            with self.subTest(name):
                if UPDATE == "traces":
                    self.record(name)
                shutil.copy(GOLDEN / f"{name}.trace", self.folder)
                lines = self.heddle("show", f"{name}.trace", env=environment).stdout.splitlines(keepends=True)
                report = "".join(line for line in lines if not line.startswith("program: "))
                if UPDATE:
                    (GOLDEN / f"{name}.txt").write_text(report)
                self.assertEqual(report, (GOLDEN / f"{name}.txt").read_text())
                self.assertLessEqual(len(lines), 50)
