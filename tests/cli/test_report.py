"""What a failure looks like."""

import shlex

from harness import HeddleTest


class Report(HeddleTest):
    def test_an_assertion(self) -> None:
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                result = self.search(self.build("examples/shop.c", "-O2", compiler=(compiler,)))
                self.assert_fails(result, "assertion")
                self.assertRegex(result.stdout, r"^error: .*stock == 0\n  --> shop.c:31 in main\n")
                self.assertIn("31 |     assert(stock == 0);", result.stdout)
                self.assertRegex(result.stdout, r"1\.1 buy +1\.2 buy")
                self.assertRegex(result.stdout, r"lock shelf +shop.c:10 in_stock\n")
                self.assertEqual(result.failure["line"], 31)
                self.assertLessEqual(len(result.stdout.splitlines()), 50)

    def test_a_deadlock_points_at_the_users_code_and_not_at_headers(self) -> None:
        for compiler, level in ("g++", "-O0"), ("g++", "-O2"), ("clang++", "-O2"):
            with self.subTest(compiler=compiler, level=level):
                result = self.search(self.build("examples/bank.cpp", level, compiler=(compiler,)))
                self.assert_fails(result, "deadlock")
                self.assertIn("--> bank.cpp:11 in Account::transfer", result.stdout)
                self.assertRegex(result.stdout, r"cycle: (1\.\d) -> 1\.\d -> \1")
                self.assertIn("waits to lock savings.lock, held by 1.2", result.stdout)
                self.assertLessEqual(len(result.stdout.splitlines()), 50)

    def test_without_debug_information_or_symbols(self) -> None:
        result = self.search(self.build("examples/shop.c", "-s"))
        self.assert_fails(result, "assertion")
        self.assertIn("--> shop.c:31", result.stdout)
        self.assertRegex(result.stdout, r"lock object#1 +shop\+0x")

    def test_only_the_failing_runs_output_is_shown_and_stays_text(self) -> None:
        found = self.search(self.build("noisy.c"), "\033]0;title\a")
        trace = found.failure["trace"]
        for result in found, self.heddle("show", trace), self.heddle("replay", trace):
            self.assertEqual(result.stdout.count(r"\x1b[2Jupdate lost"), 1, result.text)
            self.assertNotIn("update kept", result.text)
            self.assertNotIn("\033", result.text)

    def test_the_replay_command_can_be_pasted(self) -> None:
        found = self.search("--out", "it's $here", self.build("noisy.c"))
        words = shlex.split(found.stdout.split("replay: ")[1].split("(add")[0])
        self.assertEqual(words, ["heddle", "replay", "it's $here/noisy-1.trace"])

    def test_a_trace_that_cannot_be_saved(self) -> None:
        self.write("file", b"")
        result = self.search("--out", "file/traces", self.build("noisy.c"))
        self.assert_fails(result, "exit")
        self.assertIn("update lost", result.stdout)
        self.assertIn("cannot save the trace in file/traces", result.stderr)
        self.assertIsNone(result.failure["trace"])
