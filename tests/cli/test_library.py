"""The library's models: natively, under the sanitizers, and in the papers' programs."""

import os
import re
import subprocess
from pathlib import Path

from harness import HEDDLE, ROOT, TIMEOUT, HeddleTest

PREFIX = Path(HEDDLE).parent.parent
HEADERS = f"-I{PREFIX}/include", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"
LINK = *HEADERS, f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lheddle"
CASES = "tests/programs/library"
MODELS = "machines.c", "processes.c", "tasks.c", "monitors.c", "workers.c", "cpp.cpp"


def native_cases(model):
    """Those that must pass under test, unless they say that they need its scheduler."""
    cases = re.findall(r"((?:^//.*\n)*)^CASE\((\w+)\)", (ROOT / CASES / model).read_text(), re.MULTILINE)
    return [name for comment, name in cases if not re.search("// (expect|native):", comment)]


class Library(HeddleTest):
    def assert_runs(self, *command, **options):
        run = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, **options)
        self.assertEqual((run.returncode, run.stderr), (0, ""), command)
        return run.stdout

    def run_cases(self, *flags, **options):
        for model in MODELS:
            binary = self.build(f"{CASES}/{model}", *flags)
            for name in native_cases(model):
                self.assert_runs(binary, name, **options)

    def test_the_cases_pass_natively(self):
        self.run_cases(*LINK)

    def test_the_headers_suit_clang(self):
        for model in MODELS:
            self.build(f"{CASES}/{model}", *HEADERS, "-fsyntax-only", "-Wno-unused-command-line-argument",
                       compiler=("clang",))

    def test_a_handler_for_another_message_does_not_compile(self):
        source = self.write("wrong.c", b"""#include <heddle/machine.h>
            HEDDLE_MESSAGE(A, int a;); HEDDLE_MESSAGE(B, int b;);
            static void on_b(int *self, B *b) { *self = b->b; }
            HEDDLE_MACHINE(M, int, HEDDLE_STATE(0), HEDDLE_ON(TYPE, on_b));
            int main(void) { return !heddle_create(&M, NULL); }""")
        for name, status in ("A", 1), ("B", 0):
            run = subprocess.run(["gcc", *HEADERS, "-fsyntax-only", f"-DTYPE={name}", source], capture_output=True)
            self.assertEqual(run.returncode, status, run.stderr)

    def test_a_native_failure_gives_its_cause(self):
        run = subprocess.run([self.build(f"{CASES}/machines.c", *LINK), "an_unhandled_event"],
                             capture_output=True, text=True, timeout=TIMEOUT)
        self.assertEqual(run.returncode, -6)
        self.assertRegex(run.stderr, r"machines.c:\d+: unhandled event")

    def test_sanitizers(self):
        sources = [path for path in (ROOT / "src/library").rglob("*.c") if "hooks" not in str(path.relative_to(ROOT))]
        env = {**os.environ, "SANITIZED": "1", "TSAN_OPTIONS": "atexit_sleep_ms=0"}
        for sanitizer in "thread", "address,undefined":
            flags = f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "-O0"
            subprocess.run(["gcc", "-c", "-g", "-D_GNU_SOURCE", f"-I{ROOT}/src", *HEADERS, *flags, *sources],
                           cwd=self.folder, check=True)
            flags += *HEADERS, *self.folder.glob("*.o")
            self.run_cases(*flags, env=env)
            output = self.assert_runs(self.build("bench/workloads/actors.c", *flags), "10000", "10000", "3", env=env)
            self.assertLess(int(output.split()[1]), os.cpu_count() + 100, "threads")

    def test_the_papers_programs(self):
        for name, kind, options in (("ping_pong", "crash", ()), ("paxos", "assertion", ()),
                                    ("raft_v1", "assertion", ("--max-steps", 1000)),
                                    ("chord", "assertion", ("-s", "ql", "--max-steps", 1000)),
                                    ("failure_detector", "assertion", ("--max-steps", 200))):
            with self.subTest(name):
                result = self.search("-n", 500000, "--no-shrink", *options, self.build(f"bench/programs/{name}.c", *LINK))
                self.assert_fails(result, kind)
                for backend in "fibers", "threads":
                    self.assert_fails(self.heddle("replay", "--backend", backend, result.failure["trace"]), kind)

    def test_their_fixed_versions(self):
        for name in "ping_pong", "registry", "paxos", "raft_v1", "raft_v2", "chord", "failure_detector", "task_chains":
            with self.subTest(name):
                binary = self.build(f"bench/programs/{name}.c", "-DFIXED", *LINK)
                result = self.search("-n", 10000, "--max-steps", 1000, binary)
                self.assertEqual(result.status, 0, result.text)

    def test_continuations_keep_their_chain(self):
        binary = self.build("bench/programs/task_chains.c", *LINK)
        result = self.search("-s", "pct-task:depth=0", "--keep-going", "--no-shrink", binary)
        self.assertAlmostEqual(result.summary["failing_schedules"], 100, delta=30)
        self.assert_passes(self.search("-s", "random", binary))

    def test_equal_inboxes_are_one_state(self):
        result = self.heddle("compare", "--json", "summary.json", "-s", "random", "--trials", 1, "-n", 1000,
                             "--seed", 1, "--state", "inbox", self.build("inboxes.c", *LINK))
        self.assertEqual(result.summary["strategies"][0]["states"], 16)

    def test_the_tutorial_finds_its_bug(self):
        *program, _ = re.findall(r"```c\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
        result = self.search("-n", 20000, self.write("tutorial.c", "\n".join(program).encode()))
        self.assert_fails(result, "assertion")
        self.assertIn("committed before replica", result.text)

    def test_the_examples(self):
        self.assert_fails(self.search(self.build("examples/latch.c", *LINK)), "assertion")
        self.assert_fails(self.search("-n", 20000, self.build("examples/replication.c", *LINK)), "assertion")
        result = self.search("-n", 5000, self.build("examples/replication.c", "-DFIXED", *LINK))
        self.assertEqual(result.status, 0, result.text)

    def test_coverage(self):
        binary = self.build(f"{CASES}/machines.c", *LINK)
        result = self.search("-n", 50, "-j2", "--reset", "fork", "--coverage", "--coverage-graph", "a b.dot",
                             binary, "a_pushed_state_inherits_handlers_and_pops_without_entry")
        self.assertIn("Stacker: 2 of 3 states, 5 of 6 rules, 4 of 5 transitions", result.stdout)
        table = re.sub(r"\s+", " ", result.stdout)
        self.assertIn("FIRST 100 A 50 -> SECOND 50 B never -> THIRD never C 150", table)
        graph = (self.folder / "a b.dot").read_text()
        self.assertIn('"1 FIRST" -> "1 SECOND" [label="A\\n50"];', graph)
        self.assertRegex(graph, r'"1 FIRST" -> "1 THIRD" .*never.*dashed')

    def test_a_graph_that_cannot_be_written_hides_no_failure(self):
        command = "--coverage-graph", "/dev/full", self.build(f"{CASES}/machines.c", *LINK)
        self.assert_error(self.search(*command, "the_stack_grows"), "cannot write /dev/full")
        self.assert_fails(self.search(*command, "an_unhandled_event"), "misuse")
