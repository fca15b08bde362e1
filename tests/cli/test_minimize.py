"""`heddle minimize`: what goes, and what must stay."""

import re

from harness import HEDDLE, HeddleTest, Result

CC, CXX = (HEDDLE, "cc"), (HEDDLE, "c++")


class MinimizeTest(HeddleTest):
    def find(self, source: str, *flags: str, compiler: tuple[str, ...] = ()) -> Result:
        found = self.search("-s", "random", "--no-shrink", self.build(source, *flags, compiler=compiler))
        self.assertEqual(found.status, 1, found.text)
        return found

    def minimize(self, found: Result, *options: object) -> Result:
        """Also checks that the new trace fails on its own as the old one did."""
        result = self.heddle("minimize", *options, found.failure["trace"])
        self.assertEqual(result.status, 0, result.text)
        self.assertNotEqual(result.failure["trace"], found.failure["trace"])
        again = self.heddle("replay", result.failure["trace"])
        self.assert_fails(again, found.failure["kind"])
        self.assertEqual(again.failure["line"], found.failure["line"])
        return result

    def assert_size(self, result: Result, threads: int, operations: int) -> None:
        self.assertEqual((result.summary["threads"], result.summary["operations"]), (threads, operations), result.text)


class Threads(MinimizeTest):
    def test_they_go_from_an_unchanged_program(self) -> None:
        found = self.find("twenty.c")
        before = (self.folder / found.failure["trace"]).read_bytes()
        result = self.minimize(found)
        self.assert_size(result, 2, 0)
        self.assertEqual(result.failure["preemptions"], 1)
        self.assertIn("kept 2 of 20 threads", result.stdout)
        self.assertEqual((self.folder / found.failure["trace"]).read_bytes(), before)
        self.assert_fails(self.heddle("replay", "--backend", "threads", result.failure["trace"]), "assertion")
        self.assert_size(self.minimize(result), 2, 0)

    def test_a_total_must_still_add_up(self) -> None:
        self.assert_size(self.minimize(self.find("twenty.c", "-DFIXED_TOTAL")), 20, 0)

    def test_a_waiter_keeps_its_signaller(self) -> None:
        self.assert_size(self.minimize(self.find("twenty.c", "-DDEADLOCK")), 3, 0)

    def test_the_exit_status_stays(self) -> None:
        result = self.minimize(self.find("twenty.c", "-DSTATUS"))
        self.assert_size(result, 3, 0)
        self.assertEqual(result.failure["message"], "exited with status 3")


class Operations(MinimizeTest):
    def test_values_do_not_shift(self) -> None:
        def visits(result: Result) -> set[str]:
            return set(re.findall(r"^visit .*", self.heddle("replay", result.failure["trace"]).stdout, re.MULTILINE))

        found = self.find("marked.cpp", compiler=CXX)
        result = self.minimize(found, "--one-run")
        self.assert_size(result, 2, 2)
        self.assertEqual(len(visits(result)), 2)
        self.assertLess(visits(result), visits(found))

    def test_the_report_names_what_is_left_and_nothing_else(self) -> None:
        result = self.minimize(self.find("bench/structures/array_list.c", "-DTHREADS=4", compiler=CC))
        self.assertEqual(len(re.findall(r"  append  +array_list\.c", result.stdout)), 2, result.stdout)
        self.assertEqual(result.stdout.count("choose:"), 4, result.stdout)

    def test_threads_that_a_barrier_needs_go_idle(self) -> None:
        self.assert_size(self.minimize(self.find("marked.cpp", "-DBARRIER", compiler=CXX)), 2, 2)

    def test_a_loop_that_makes_up_for_removals_ends(self) -> None:
        result = self.minimize(self.find("marked.cpp", "-DUNTIL", compiler=CXX), "--one-run")
        self.assertEqual(result.summary["threads"], 2)

    def test_structures_reach_their_minimum(self) -> None:
        for name, operations in ("queue", 3), ("hash_map", 4), ("stack", 5):
            with self.subTest(name):
                found = self.find(f"bench/structures/{name}.c", "-DTHREADS=10", compiler=CC)
                self.assert_size(self.minimize(found), 2, operations)

    def test_guidance_beats_the_baselines(self) -> None:
        found = self.find("bench/structures/stack.c", "-DTHREADS=10", compiler=CC)
        guided, uncontrolled, random = (self.minimize(found, "--one-run", "--method", method).summary
                                        for method in ("guided", "uncontrolled", "random"))
        self.assertLess(guided["operations"], min(uncontrolled["operations"], random["operations"]))
        self.assertEqual(random["candidates"], 100)


class BadInput(MinimizeTest):
    def test_it_is_refused(self) -> None:
        trace = self.find("twenty.c").failure["trace"]
        self.assert_error(self.heddle("minimize"), "no trace given")
        self.assert_error(self.heddle("minimize", self.write("bad", b"no\n")), "not a Heddle trace")
        self.assert_error(self.heddle("minimize", "--method", "best", trace), "--method")
        self.assert_error(self.heddle("minimize", "--out", "bad/folder", trace), "cannot save")
        self.build("twenty.c", "-DDEADLOCK")
        self.assert_error(self.heddle("minimize", trace), "did not repeat")


class Rebuilt(HeddleTest):
    def replay(self, *flags: str, options: tuple[object, ...] = ()) -> Result:
        return self.heddle("replay", *options, self.trace, "--", self.build("alternation.c", *flags))

    def setUp(self) -> None:
        super().setUp()
        found = self.search("-s", "random", "-n", 3000000, self.build("alternation.c"))
        self.assert_fails(found, "assertion")
        self.trace = found.failure["trace"]

    def test_the_failure_is_followed(self) -> None:
        for flags, how in [(["-O0"], "own schedule"), (["-DLOOKS=0"], "as close"), (["-DLOOKS=3"], "near it")]:
            with self.subTest(flags):
                result = self.replay(*flags)
                self.assert_fails(result, "assertion")
                self.assertRegex(result.stdout, f"still there.*{how}")
        self.assertNotIn("as close", self.replay("-DLOOKS=0", options=("--lookahead", 0)).stdout)

    def test_a_fix_and_another_failure_are_told_apart(self) -> None:
        self.assert_passes(self.replay("-DLOOKS=2", "-DFIXED"))
        other = self.replay("-DLOOKS=2", "-DOTHER")
        self.assert_fails(other, "crash")
        self.assertIn("not the trace's failure", other.stdout)
