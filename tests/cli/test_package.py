"""Heddle as its Debian package has it, unpacked outside the checkout."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import HEDDLE, ROOT, HeddleTest

COMMANDS = "test", "replay", "minimize", "show", "compare"


def output_of(*command, status=0, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def options_of(command):
    return re.findall(r"^ +(?:-., )?(--[a-z-]+)", output_of(HEDDLE, command, "--help"), re.M)


class Package(HeddleTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        output_of("cpack", "--config", Path(HEDDLE).parent.parent / "CPackConfig.cmake", "-B", folder.name)
        [cls.package] = Path(folder.name).glob("heddle_*_amd64.deb")
        cls.prefix = Path(folder.name) / "un packed/usr"
        output_of("dpkg-deb", "--extract", cls.package, cls.prefix.parent)

    def run_here(self, *command, **options):
        environment = {**os.environ, "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
                       "PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"}
        return output_of(*command, cwd=self.folder, env=environment, **options)

    def copy_project(self):
        shutil.copytree(self.prefix / "share/doc/heddle/examples/project", self.folder, dirs_exist_ok=True)

    def test_it_depends_on_the_libraries_that_it_loads(self):
        depends = output_of("dpkg-deb", "--field", self.package, "Depends")
        for name in "libc6", "libglib2.0-0", "libjansson4", "libdw1", "libelf1", "libxxhash0":
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "-dev|heddle|mpi")

    def test_it_recommends_mpi_and_only_the_module_loads_it(self):
        if not (self.prefix / "lib/heddle/libheddle-mpi.so").exists():
            self.skipTest("built without MPI")
        self.assertRegex(output_of("dpkg-deb", "--field", self.package, "Recommends"), r"libopenmpi\d.*openmpi-bin")
        self.assertNotIn("libmpi", output_of("ldd", self.prefix / "bin/heddle"))

    def test_a_cmake_project(self):
        self.copy_project()
        self.run_here("cmake", "-B", "build")
        self.run_here("cmake", "--build", "build")
        self.assertIn("0 tests failed out of 2", self.run_here("ctest", "--test-dir", "build", "-L", "heddle"))

        self.run_here("cmake", "-B", "build", "-DCMAKE_C_FLAGS=-DBUGGY", "-DHEDDLE_OPTIONS=-s dpor --shard 1/1")
        self.run_here("cmake", "--build", "build")
        report = self.run_here("ctest", "--test-dir", "build", "--output-on-failure", status=8)
        self.assertIn("1 tests failed out of 2", report)
        self.assertRegex(report, r"(?s)tickets\.c:\d+.*dpor")
        self.assertTrue((self.folder / "build/heddle-out/instrumented/test_instrumented-1.trace").exists())

    def test_a_make_project(self):
        self.copy_project()
        self.assertRegex(self.run_here("make", "check"), "pass: |verified: ")
        self.assertIn("confirmed by replay", self.run_here("make", "-B", "check", "CPPFLAGS=-DBUGGY", status=2))

    def test_pkg_config(self):
        self.run_here("sh", "-c", 'eval "cc \\"\\$0\\" $(pkg-config --cflags --libs heddle) -o latch"',
                      ROOT / "examples/latch.c")
        self.assertIn("results are in", self.run_here("heddle", "test", "./latch", status=1))

    def test_the_man_page_has_every_option_and_strategy(self):
        page = output_of("groff", "-man", "-Tascii", "-P-cbou", "-ww", self.prefix / "share/man/man1/heddle.1")
        self.assertNotIn("warning", page)
        for command in COMMANDS:
            section = re.search(rf"(?ms)^   heddle {command}$(.*?)^   heddle ", page)[1]
            for option in options_of(command):
                self.assertRegex(section, rf"(?m)^ {{7}}(-., )?{option}\b")
        self.assertRegex(page, r"(?ms)^STRATEGIES.*^ {7}pct +\w.*^ +depth=\d+: \w")

    def complete(self, *words):
        script = ('. "$0"; COMP_WORDS=(heddle "$@"); COMP_CWORD=$#; word=${!#}; '
                  '_heddle heddle "${word#=}"; echo "${COMPREPLY[@]}"')
        path = self.prefix / "share/bash-completion/completions/heddle"
        return self.run_here("bash", "-c", script, path, *words).split()

    def test_completion(self):
        self.assertLessEqual({*COMMANDS, "cc", "c++"}, set(self.complete("")))
        for command in COMMANDS:
            self.assertEqual(self.complete(command, "--"), options_of(command))
        self.assertEqual(self.complete("test", "-s", "dp"), ["dpor"])
        self.assertEqual(self.complete("test", "-n", "5", "--keep-going", "--strategy", "dp"), ["dpor"])
        self.assertEqual(self.complete("test", "--backend", "="), ["fibers", "threads"])
        self.assertEqual(self.complete("replay", "a.trace", "--js"), ["--json"])
        for words in ("test", "./program", "--"), ("test", "--out", ""), ("cc", "--"), ("nonsense", "--"):
            self.assertEqual(self.complete(*words), [])
