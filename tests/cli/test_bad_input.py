"""Whatever is wrong with a command gets one line that names the cause, and status 2."""

import os

from harness import ROOT, HeddleTest


class Arguments(HeddleTest):
    def test_mistakes(self) -> None:
        for words, pattern in [
            ("tset", "did you mean 'test'"),
            ("test", "no program given"),
            ("test --sed 1 true", "unknown option '--sed'; did you mean '--seed'"),
            ("test -x true", "unknown option '-x'"),
            ("test --gdb true", "unknown option '--gdb'"),
            ("test -s randon true", "did you mean 'random'"),
            ("test -s pct:detph=2 true", "did you mean 'depth'"),
            ("test -s pct:depth=2000 true", "depth: expected a whole number from"),
            ("test -s pct:depth true", "depth: expected a whole number"),
            ("test -n 0 true", "--schedules: expected a whole number"),
            ("test -n -5 true", "--schedules: expected a whole number"),
            ("test -j 100000 true", "--jobs: expected a whole number from 1 to"),
            ("test -t nan true", "--time: expected a number"),
            ("test --reset=maybe true", "expected in-place or fork"),
            ("test --keep-going=yes true", "takes no value"),
            ("test --seed", "--seed needs a value"),
            ("replay", "no trace given"),
            ("replay a b", "a program goes after --"),
            ("show missing.trace", "cannot open missing.trace: No such file"),
            ("show .", "Is a directory"),
            ("show /dev/zero", "not a Heddle trace"),
        ]:
            with self.subTest(words):
                self.assert_error(self.heddle(*words.split()), pattern)

    def test_an_error_is_written_as_json(self) -> None:
        self.assertEqual(self.heddle("test", "-s", "none", "true").summary["verdict"], "error")

    def test_a_forgotten_file_name_destroys_nothing(self) -> None:
        program, script = self.build("harmless.c"), self.write("run", b"#!/bin/sh\n", 0o755)
        source, trace = self.write("a.c", b"int main() {}\n"), self.write("a.trace", b"heddle-trace 1\n")
        for command, option, path, *rest in [
            ("test", "--json", program),
            ("test", "--json", script, "true"),
            ("test", "--junit", source),
            ("test", "--coverage-graph", program, "true"),
            ("compare", "--svg", source, "true"),
            ("replay", "--json", trace),
            ("minimize", "--json", trace),
        ]:
            with self.subTest(command=command, option=option):
                before = path.read_bytes()
                self.assert_error(self.heddle(command, option, path, *rest), "expected the file to write")
                self.assertEqual(path.read_bytes(), before)

    def test_a_source_file_as_the_rebuilt_program(self) -> None:
        trace = ROOT / "tests/cli/fixtures/version-1.trace"
        for command in "replay", "minimize":
            self.assert_error(self.heddle(command, trace, "--", ROOT / "examples/shop.c"), "build it with heddle cc")

    def test_a_dash_is_standard_output(self) -> None:
        self.assertIn("<testsuite", self.search("--junit", "-", "true").stdout)
        self.assertFalse((self.folder / "-").exists())

    def test_showing_to_a_full_disk(self) -> None:
        with open("/dev/full", "w") as full:
            process = self.start("show", ROOT / "tests/cli/fixtures/version-1.trace", stdout=full)
            self.assert_error(self.finish(process), "cannot write standard output")

    def test_a_pipe_that_nobody_reads_changes_no_verdict(self) -> None:
        program = self.build("examples/shop.c")
        trace = self.search(program).failure["trace"]
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assert_fails(self.search(program, stdout=writer), "assertion")
        self.assert_fails(self.heddle("replay", trace, stdout=writer), "assertion")

    def test_help_and_version(self) -> None:
        for words, pattern in [
            ("--help", "replay"),
            ("--version", r"^heddle \d+\.\d+\.\d+$"),
            ("test --help", "(?s)--max-steps.*pct"),
            ("help replay", "--gdb"),
            ("help c++", "Usage: heddle c"),
        ]:
            result = self.heddle(*words.split())
            self.assertEqual(result.status, 0)
            self.assertRegex(result.stdout, pattern)

    def test_every_option_is_in_the_manual(self) -> None:
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        for command in "test", "replay", "show":
            for word in self.heddle(command, "--help").stdout.split():
                if word.startswith("--"):
                    self.assertIn(word.rstrip(")"), manual)


class Programs(HeddleTest):
    def test_not_a_program(self) -> None:
        self.write("notes", b"text\n")
        self.write("junk", b"text\n", 0o755)
        self.write("empty", b"", 0o755)
        for name, pattern in [
            ("no-such-program-here", "no program 'no-such-program-here' on PATH"),
            ("junk", r"did you mean \./junk"),
            ("./missing", "No such file"),
            ("./", "is a directory"),
            ("./notes", "not executable"),
            ("./junk", "neither an ELF program nor"),
            ("./empty", "neither an ELF program nor"),
            ("./two\nlines\033", r"two lines\\x1b"),
        ]:
            with self.subTest(name):
                self.assert_error(self.heddle("test", name), pattern)

    def test_builds_that_cannot_be_controlled(self) -> None:
        for compiler, flag, pattern in [
            ("gcc", "-static", "statically linked"),
            ("gcc", "-static-pie", "statically linked"),
            ("gcc", "-m32", "32-bit"),
            ("gcc", "-fsanitize=thread", "ThreadSanitizer"),
            ("gcc", "-fsanitize=address", "AddressSanitizer"),
            ("clang", "-fsanitize=thread", "ThreadSanitizer"),
            ("clang", "-fsanitize=address", "AddressSanitizer"),
            ("clang", "-fsanitize=memory", "MemorySanitizer"),
        ]:
            with self.subTest(compiler=compiler, flag=flag):
                binary = self.build("harmless.c", flag, compiler=(compiler,))
                self.assert_error(self.heddle("test", binary), pattern)

    def test_setuid(self) -> None:
        binary = self.build("harmless.c")
        binary.chmod(0o4700)
        self.assert_error(self.heddle("test", binary), "setuid")

    def test_another_architecture(self) -> None:
        image = bytearray(self.build("harmless.c").read_bytes())
        image[18] = 183  # e_machine becomes AArch64
        self.assert_error(self.heddle("test", self.write("arm", bytes(image), 0o755)), "architecture")

    def test_missing_interpreter(self) -> None:
        script = self.write("script", b"#!/no/such/shell\n", 0o755)
        self.assert_error(self.heddle("test", script), "interpreter")
