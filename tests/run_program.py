"""Checks one program in programs/ against the lines at its top: run_program.py FILE"""

import itertools
import os
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

from harness import HEDDLE, HeddleTest

CXX_COMPILERS = {"gcc": "g++", "clang": "clang++"}


def link_flags(words: list[str]) -> list[str]:
    packages = [word for word in words if not word.startswith("-")]
    flags = [word for word in words if word.startswith("-")]
    if packages:
        query = ["pkg-config", "--cflags", "--libs", *packages]
        flags += shlex.split(subprocess.check_output(query, text=True))
    return flags


class Program(HeddleTest):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.source = source
        text = source.read_text()
        lines = text.splitlines()
        self.header = "\n".join(itertools.takewhile(lambda line: line.startswith("//"), lines))
        self.cases = re.findall(r"((?:^//.*\n)*)^CASE\((\w+)\)", text, re.MULTILINE)

    def values(self, key: str) -> list[str]:
        return re.findall(rf"^// {key}: (.*)$", self.header, re.MULTILINE)

    def words(self, key: str) -> list[str]:
        return shlex.split(" ".join(self.values(key)))

    def compiler(self) -> tuple[str, ...]:
        if self.words("build") == ["instrumented"]:
            return HEDDLE, "c++" if self.source.suffix == ".cpp" else "cc"
        return tuple(self.words("compiler"))

    def runTest(self) -> None:
        if self.words("build") != ["instrumented"]:
            return self.build_and_check()
        for name in self.words("compiler") or ["gcc"]:
            os.environ.update(HEDDLE_CC=name, HEDDLE_CXX=CXX_COMPILERS[name])
            header = self.header
            with self.subTest(name):
                self.build_and_check()
            self.header = header

    def build_and_check(self) -> None:
        binary = self.build(self.source, *link_flags(self.words("libs")), compiler=self.compiler())
        if not self.cases:
            self.check(binary)
        common = self.header
        for comment, name in self.cases:
            with self.subTest(name):
                self.header = f"{common}\n// args: {name}\n{comment}"
                self.check(binary)

    def check(self, binary: Path) -> None:
        expected = self.words("expect")[-1]
        budget = [] if expected in ("pass", "error") else ["-n", "20000"]
        budget += ["--digest"] if self.values("same") else []
        words = [*budget, *self.words("options"), binary, *self.words("args")]
        result = self.search(*words)
        if expected == "pass":
            # The default strategy may happen to exhaust a small instrumented program.
            if result.summary.get("verdict") != "verified" or "-s" in words:
                self.assert_passes(result)
            self.assertEqual(result.summary["cut_schedules"], 0, result.text)
        elif expected == "error":
            self.assert_error(result, "^heddle: ")
        else:
            self.assert_fails(result, expected)
            for backend in "fibers", "threads":
                again = self.heddle("replay", "--backend", backend, result.failure["trace"])
                self.assert_fails(again, expected)
                self.assertEqual(again.failure["line"], result.failure["line"])
        for options in self.values("same"):
            again = self.search(*shlex.split(options), *words)
            self.assertEqual(again.summary["digest"], result.summary["digest"], again.text)
        for pattern in self.values("output"):
            self.assertRegex(result.text, re.compile(pattern, re.MULTILINE))


if __name__ == "__main__":
    outcome = unittest.TextTestRunner().run(Program(Path(sys.argv[1]).resolve()))
    sys.exit(not outcome.wasSuccessful())
