"""What a failure looks like."""

import os
import pty
import re
import shlex

from harness import HEDDLE, HeddleTest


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
        self.assertIn("help: build with -g", result.stdout)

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

    def test_colour_only_on_a_terminal_that_wants_it(self) -> None:
        trace = self.search(self.build("examples/shop.c")).failure["trace"]
        shown = {}
        for no_colour in "", "1":
            reader, writer = pty.openpty()
            self.heddle("show", trace, stdout=writer, env={**os.environ, "TERM": "xterm", "NO_COLOR": no_colour})
            os.write(writer, b"\0")
            shown[no_colour] = b""
            while not shown[no_colour].endswith(b"\0"):
                shown[no_colour] += os.read(reader, 1 << 16)
            os.close(reader)
            os.close(writer)
        self.assertIn(b"\033[1;31merror:", shown[""])
        self.assertEqual(re.sub(rb"\033\[[\d;]*m", b"", shown[""]), shown["1"])


class Steps(HeddleTest):
    def cells(self, report: str) -> list[str]:
        return re.findall(r"^ *[\d,]+  +(\S+(?: \S+)*)", report, re.MULTILINE)

    def test_unlocks_and_creations_are_shown_where_they_happened(self) -> None:
        report = self.search(self.build("examples/shop.c")).stdout
        self.assertEqual(self.cells(report)[:3], ["create 1.1, 1.2", "lock shelf", "unlock shelf"])
        self.assertEqual([cell for cell in self.cells(report) if "stock" in cell], ["stock: 1 -> 0", "stock: 0 -> -1"])
        self.assertNotIn("resume", report)
        self.assertIn("`heddle cc` shows reads and writes", report)

    def test_objects_and_values_are_named_as_in_the_source(self) -> None:
        for compiler, level in ("gcc", "-O0"), ("gcc", "-O2"), ("gcc", "-gsplit-dwarf"), ("clang", "-O0"), ("clang", "-O2"):
            with self.subTest(compiler=compiler, level=level):
                report = self.search(self.build("objects.c", level, compiler=(compiler,))).stdout
                for cell in [
                    "lock grid[1][2].lock",
                    "lock local.lock",
                    "lock account#1.lock",
                    "lock account#2[2].lock",
                    "lock block#1+80",
                    "local.debt: 0 -> -2",
                    "account#1.debt: 0 -> -2",
                    "accounts[2].frozen: false -> true",
                    "accounts[2].mood: CALM -> CROSS",
                    "accounts[2].rate: 0 -> 0.25",
                    "accounts[2].heir: NULL -> account#1",
                    "accounts[1].heir: NULL -> &accounts[2]",
                ]:
                    self.assertIn(cell, self.cells(report), report)
                self.assertIn("block#1 is 1,000 bytes that 1.1 allocated at objects.c:30 in work", report)
                self.assertIn("--> objects.c:39 in work", report)

    def test_the_variables_of_a_shared_library(self) -> None:
        library = self.build("examples/shop.c", "-shared", "-fPIC")
        program = self.build(self.write("host.c", b"extern int unused;"), str(library), "-Wl,--no-as-needed")
        self.assertIn("stock: 0 -> -1", self.cells(self.search(program).stdout))

    def test_blocks_keep_their_names_after_a_million_brief_ones(self) -> None:
        report = self.search(self.build("objects.c", "-DBRIEF_BLOCKS=1100000")).stdout
        self.assertIn("account#1 is 64 bytes that 1.1 allocated at objects.c:28 in work", report)

    def test_the_standard_librarys_members_are_left_out(self) -> None:
        for compiler, level in ("g++", "-O0"), ("clang++", "-O2"):
            with self.subTest(compiler=compiler, level=level):
                report = self.search(self.build("objects.cpp", level, "-std=c++17", compiler=(compiler,))).stdout
                for name in "store::shards[3]", "Cache#1", "Cache#2":
                    self.assertIn(f"lock {name}.guard", self.cells(report), report)
                    self.assertIn(f"{name}.hits: 0 -> 7", self.cells(report), report)
                self.assertRegex(report, r"1 main +1\.1 work")

    def test_a_status_from_main_points_at_its_return(self) -> None:
        result = self.search(self.build("tests/programs/buggy/stats_flush_reset.c"))
        self.assertRegex(result.stdout, r"--> stats_flush_reset.c:\d+ in main\n.*\n\d+ \| +return 1;")

    def test_a_hundred_threads_and_a_long_run_fit_a_screen(self) -> None:
        result = self.search("--no-shrink", "-s", "random", self.build("crowd.c"), 100, 500)
        self.assert_fails(result, "deadlock")
        self.assertIn("1.1 visit waits on opened; so do 1.2, 1.3 and 97 more", result.stdout)
        self.assertRegex(result.stdout, r"\.\.\.  \([\d,]{7} steps\)")
        self.assertIn("total: 49999 -> 50000", result.stdout)
        self.assertLessEqual(len(result.stdout.splitlines()), 50)

    def test_the_table_keeps_to_a_narrow_terminal(self) -> None:
        trace = self.search(self.build("examples/shop.c")).failure["trace"]
        for width in 40, 60, 80:
            report = self.heddle("show", trace, env={**os.environ, "COLUMNS": str(width)}).stdout
            table = report.split("\n\n")[1]
            self.assertLessEqual(max(map(len, table.splitlines())), width, report)
            self.assertIn("stock: 0 -> -1", table)

    def test_a_cycle_through_a_read_lock(self) -> None:
        report = self.search(self.build("readers_block.c")).stdout
        self.assertIn("cycle: 1.1 -> 1.1.1 -> 1.1\n", report)
        self.assertIn("1.1.1 writer waits to write-lock table, held by 1.1\n", report)
        self.assertRegex(report, r"holds table since step \d+ at readers_block.c:13")

    def test_an_instrumented_build_shows_what_threads_share(self) -> None:
        def cells(source: str) -> list[str]:
            return self.cells(self.search("-n", 20000, self.build(source, compiler=(HEDDLE, "cc"))).stdout)

        shop = [cell for cell in cells("examples/shop.c") if cell.startswith(("read", "write"))]
        self.assertEqual(shop[:2] + shop[-2:], ["read stock: 1", "read stock: 1", "write stock = -1", "read stock: -1"])
        self.assertEqual({cell.split()[1].rstrip(":") for cell in shop}, {"stock"})
        self.assertIn("free log#1", cells("tests/programs/buggy/free_at_shutdown.c"))
        self.assertEqual(
            cells("atomics.c")[1:-1],
            [
                "store top = 5 (relaxed)",
                "update top: 5 -> -1 (acq_rel)",
                "compare-exchange top: fails, finds -1",
                "compare-exchange top: -1 -> 9",
            ],
        )
