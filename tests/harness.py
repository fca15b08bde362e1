"""Builds programs and runs heddle on them, for the tests in programs/ and cli/."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Union

ROOT = Path(__file__).resolve().parent.parent
HEDDLE = os.path.abspath(os.environ.get("HEDDLE", ROOT / "build/bin/heddle"))
TIMEOUT = 90

Word = Union[str, int, Path]

COMPILERS = {
    ".c": ("gcc", ["-std=gnu11", "-O1", "-g", "-pthread"]),
    ".cpp": ("g++", ["-std=c++20", "-O1", "-g", "-pthread"]),
    ".rs": ("rustc", ["--edition=2021", "-g"]),
}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    summary: dict[str, Any]

    @property
    def failure(self) -> dict[str, Any]:
        return self.summary.get("failure") or {}

    @property
    def text(self) -> str:
        return self.stdout + self.stderr


class HeddleTest(unittest.TestCase):
    """Each test works in an empty folder, whose name has a space in it."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="heddle test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def build(self, source: Union[str, Path], *flags: str, compiler: tuple[str, ...] = ()) -> Path:
        """Compiles a file named from the project's root, or by bare name from cli/fixtures."""
        path = ROOT / source if "/" in str(source) else ROOT / "tests/cli/fixtures" / source
        default, options = COMPILERS[path.suffix]
        binary = self.folder / path.stem
        subprocess.run([*(compiler or [default]), *options, path, *flags, "-o", binary], check=True)
        return binary

    def write(self, name: str, contents: bytes, mode: int = 0o644) -> Path:
        path = self.folder / name
        path.write_bytes(contents)
        path.chmod(mode)
        return path

    def start(self, *words: Word, **options: Any) -> "subprocess.Popen[bytes]":
        command = [HEDDLE, *map(str, words)]
        (self.folder / "summary.json").unlink(missing_ok=True)
        if words and words[0] in ("test", "replay", "minimize"):
            command[2:2] = ["--json", "summary.json"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(command, cwd=self.folder, **{**streams, **options})
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[bytes]", feed: Optional[bytes] = None) -> Result:
        stdout, stderr = process.communicate(feed, timeout=TIMEOUT)
        path = self.folder / "summary.json"
        summary = json.loads(path.read_text()) if path.exists() else {}
        return Result(process.returncode, (stdout or b"").decode(), (stderr or b"").decode(), summary)

    def heddle(self, *words: Word, feed: Optional[bytes] = None, **options: Any) -> Result:
        if feed is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.start(*words, **options), feed)

    def search(self, *words: Word, **options: Any) -> Result:
        """A repeatable `heddle test`. Later options override the ones given here."""
        return self.heddle("test", "-j1", "--seed", 1, "-n", 200, *words, **options)

    def assert_passes(self, result: Result) -> None:
        self.assertEqual((result.status, result.summary.get("verdict")), (0, "pass"), result.text)

    def assert_fails(self, result: Result, kind: str) -> None:
        self.assertEqual((result.status, result.failure.get("kind")), (1, kind), result.text)
        self.assertTrue(result.failure["confirmed"], result.text)

    def assert_error(self, result: Result, pattern: str) -> None:
        """Status 2, and a single line that gives the cause."""
        self.assertEqual(result.status, 2, result.text)
        lines = [line for line in result.stderr.splitlines() if not line.startswith("searching:")]
        self.assertEqual(len(lines), 1, result.text)
        self.assertRegex(lines[0], pattern)
        if result.summary:
            self.assertEqual(result.summary["verdict"], "error")
            self.assertTrue(result.summary["error"])
