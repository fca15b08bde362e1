"""heddle cc as builds use it, and what it knows of code that is not instrumented."""

import os
import subprocess
from pathlib import Path

from harness import HEDDLE, ROOT, HeddleTest

COUNTER, LOCK = (ROOT / "tests/cli/fixtures" / name for name in ("counter.c", "spin_lock.c"))
CC = f"{HEDDLE}-cc"


class Compile(HeddleTest):
    compiler = "gcc"

    def run_tool(self, *words, **options):
        environment = {**os.environ, "HEDDLE_CC": self.compiler}
        done = subprocess.run(list(map(str, words)), cwd=self.folder, env=environment, capture_output=True,
                              text=True, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

    def verdict(self, *inputs):
        self.run_tool(CC, "-O1", COUNTER, *inputs, "-o", "counter")
        return self.search("-s", "dpor", "./counter")

    def assert_gap(self, result, pattern):
        """No false alarm, and no claim to have checked everything."""
        self.assert_passes(result)
        self.assertRegex(" ".join(result.summary["caveats"]), pattern)

    def test_separate_steps_and_libraries(self):
        strict = "-Wall", "-Wextra", "-Werror", "-O2", "-D_FORTIFY_SOURCE=2", "-flto"
        self.run_tool(CC, *strict, "-MD", "-fPIC", "-c", LOCK)
        self.assertIn("spin_lock.c", (self.folder / "spin_lock.d").read_text())
        self.run_tool("ar", "rc", "libstatic.a", "spin_lock.o")
        self.write("arguments", b"-shared spin_lock.o\r\n-o 'libshared.so'\r\n")
        self.run_tool(CC, *strict, "@arguments", "-Wl,-z,defs")
        for library in "-lstatic", "-lshared":
            result = self.verdict("-L.", library, "-Wl,-rpath,$ORIGIN,--gc-sections")
            self.assertEqual(result.summary["verdict"], "verified", result.text)
            self.run_tool("./counter")

    def test_plain_object(self):
        for debug, name in ("-g", "spin_lock.c is"), ("-g0", r"spin_\w+ in counter is"):
            self.run_tool(self.compiler, debug, "-c", LOCK)
            self.assert_gap(self.verdict("spin_lock.o"), f"{name} not instrumented")
        self.assert_fails(self.search("./counter", "careless"), "race")

    def test_file_left_out(self):
        self.run_tool(CC, "-fno-sanitize=thread", "-c", LOCK)
        self.assert_gap(self.verdict("spin_lock.o"), "spin_lock.c is not instrumented")

    def test_plain_library(self):
        self.run_tool(self.compiler, "-shared", "-fPIC", LOCK, "-o", "libplain.so")
        self.assert_gap(self.verdict("./libplain.so"), "libplain.so was not built with heddle cc")

    def test_function_left_out(self):
        result = self.verdict(LOCK, '-DATTRIBUTE=__attribute__((no_sanitize("thread")))')
        self.assert_gap(result, "the function at spin_lock.c:10 is not instrumented")

    def test_assembly(self):
        self.assert_gap(self.verdict(LOCK, "-DASSEMBLY"), "the assembly at spin_lock.c:17")

    def test_queries_and_standard_input(self):
        self.assertEqual(self.run_tool(CC, "--version"), self.run_tool(self.compiler, "--version"))
        self.assertIn("42", self.run_tool(CC, "-E", "-DANSWER=42", "-", input="ANSWER"))
        self.run_tool(CC, "-x", "c", "-", input="#include <heddle/heddle.h>\nint main(void) { heddle_yield(); }")
        self.run_tool("./a.out")


class CompileWithClang(Compile):
    compiler = "clang"


class Builds(HeddleTest):
    def test_cmake(self):
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.20)
            project(Counter C)
            add_library(lock SHARED "{LOCK}")
            add_executable(counter "{COUNTER}")
            target_link_libraries(counter lock)""".encode())
        for words in ["-B", "build"], ["--build", "build"]:
            subprocess.run(["cmake", *words], cwd=self.folder, env={**os.environ, "CC": CC}, check=True,
                           stdout=subprocess.DEVNULL)
        self.assert_fails(self.search("build/counter", "careless"), "race")

    def test_plugin_of_a_plain_program(self):
        plugin = self.build("counter.c", str(LOCK), "-shared", "-fPIC", "-Dmain=run", compiler=(CC,))
        host = self.write("host.c", b"""#include <dlfcn.h>
            int main(int count, char **words) {
                return ((int (*)(int, char **))dlsym(dlopen(words[1], RTLD_NOW), "run"))(count - 1, words);
            }""")
        self.assert_passes(self.search("-n", 30, self.build(host), plugin))
        self.assert_fails(self.search("--no-shrink", "./host", plugin, "careless"), "race")

    def test_source_file_is_kept_only_for_a_trace(self):
        self.write("good.c", b"int main(void) { return 0; }")
        self.assert_passes(self.search("good.c"))
        self.assertEqual(list(Path(self.folder, "heddle-out").iterdir()), [])
        source = self.write("my test.c", COUNTER.read_bytes() + LOCK.read_bytes())
        result = self.search(source.name, "careless")
        self.assert_fails(result, "race")
        source.unlink()
        self.assert_fails(self.heddle("replay", result.failure["trace"]), "race")
        self.assertIn("earlier: write hits", self.heddle("show", result.failure["trace"]).stdout)

    def test_what_cannot_be_built(self):
        self.assert_error(self.search("missing.c"), "cannot read missing.c")
        self.assert_error(self.heddle("cc", "-static", LOCK), "statically linked")
        self.assert_error(self.heddle("cc", "-fsanitize=undefined,address", LOCK), "cannot be combined")
        self.assert_error(self.heddle("cc", LOCK, env={"HEDDLE_CC": "no-such-compiler"}), "no-such-compiler")
        self.assert_error(self.heddle("cc", LOCK, env={"HEDDLE_CC": CC}), "must name gcc or clang")
        self.write("bad.c", b"int main(void) { return nothing; }")
        result = self.search("bad.c")
        self.assertEqual(result.status, 2)
        self.assertRegex(result.stderr, r"bad.c:1:[\s\S]*heddle: bad.c does not build")

    def test_diagnostics_stay_text(self):
        result = self.search(self.write("\033[2J.c", b"int main(void) { return nothing; } // \033]0;title\a"))
        self.assertRegex(result.stderr, r"\\x1b\[2J.c:1:.*nothing")
        self.assertNotIn("\033", result.text)


class Suppressions(HeddleTest):
    def setUp(self):
        super().setUp()
        self.program = self.build("counter.c", str(LOCK), compiler=(CC,))

    def suppress(self, rules, *options):
        return self.search("--no-shrink", "--suppressions", self.write("rules", rules), *options, self.program,
                           "careless")

    def test_rules(self):
        for rules in (b"race:add_hit", b"race:^count$", b"race:fixtures/*er.c", b"race_top:add_hit",
                      b"race:note()", b"\xef\xbb\xbf# ours\r\n\r\nmutex:other\r\n  race : note \r\n"):
            with self.subTest(rules):
                self.assert_passes(self.suppress(rules))
        for rules in b"", b"race:^hit", b"race:other.c", b"race_top:^count$", b"deadlock:count":
            with self.subTest(rules):
                self.assert_fails(self.suppress(rules), "race")

    def test_bad_file(self):
        self.assert_error(self.suppress(b"race:count\nraces:count"), "rules:2: expected a suppression")
        self.assert_error(self.suppress("race:count".encode("utf-16")), "UTF-8")
        self.assert_error(self.search("--suppressions", "missing", self.program), "missing")

    def test_trace_needs_no_file(self):
        source = self.write("fails.c", COUNTER.read_bytes().replace(b"hits == 2", b"hits == 3") + LOCK.read_bytes())
        self.program = source.name
        result = self.suppress(b"race:note")
        self.assert_fails(result, "assertion")
        (self.folder / "rules").unlink()
        self.assert_fails(self.heddle("replay", result.failure["trace"]), "assertion")
