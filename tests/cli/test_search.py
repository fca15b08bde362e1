"""Budgets, jobs, and verdicts that never overstate."""

import random

from harness import HeddleTest


class Budgets(HeddleTest):
    def test_jobs_share_one_budget(self) -> None:
        result = self.search("-j3", "-n", 50001, self.build("harmless.c"))
        self.assert_passes(result)
        self.assertEqual((result.summary["schedules"], result.summary["workers"]), (50001, 2))
        self.assertRegex(result.stdout, r"^pass: no failure in 50,001 schedules .* seed 1\n$")

    def test_the_time_limit_ends_a_search(self) -> None:
        self.assert_passes(self.heddle("test", "-t", 1, self.build("harmless.c")))

    def test_a_step_limit_from_the_user_is_a_caveat(self) -> None:
        result = self.search("-n", 5, "--max-steps", 1000, self.build("endless.c"))
        self.assert_passes(result)
        self.assertEqual(result.summary["cut_schedules"], 5)
        self.assertIn("limit of 1,000 steps", result.summary["caveats"][0])

    def test_every_run_cut_by_the_default_limit_is_an_error(self) -> None:
        self.assert_error(self.search("-n", 1, self.build("endless.c")), "every run was cut")

    def test_no_run_finished(self) -> None:
        result = self.search("-t", "0.05", "--max-steps", 10**9, self.build("endless.c"))
        self.assert_error(result, "no run finished")

    def test_keep_going_reports_each_failure_once(self) -> None:
        result = self.search("-j2", "-n", 2000, "-s", "random", "--keep-going", self.build("two_bugs.c"))
        self.assertEqual((result.status, result.summary["schedules"]), (1, 2000), result.text)
        failures = result.summary["failures"]
        self.assertEqual(sorted(failure["kind"] for failure in failures), ["assertion", "exit"])
        self.assertEqual(len({failure["trace"] for failure in failures}), 2)
        self.assertTrue(2 < result.summary["failing_schedules"] < 2000)


class Repeatability(HeddleTest):
    def test_reset_paths_and_back_ends_give_the_same_schedules(self) -> None:
        for source in "harmless.c", "tests/programs/correct/cpp_queue_exceptions.cpp":
            binary = self.build(source)
            for strategy in "random", "pct:depth=2":
                with self.subTest(source=source, strategy=strategy):
                    results = [self.search("--digest", "-n", 60, "-s", strategy, *options, binary)
                               for options in ([], ["--reset=fork"], ["--backend=threads"], ["--seed=2"])]
                    for result in results:
                        self.assert_passes(result)
                    usual, forked, threaded, reseeded = (result.summary for result in results)
                    self.assertEqual(usual["digest"], forked["digest"])
                    self.assertEqual(usual["digest"], threaded["digest"])
                    self.assertNotEqual(usual["digest"], reseeded["digest"])
                    self.assertLess(usual["forks"], 10)
                    self.assertGreaterEqual(forked["forks"], 60)

    def test_a_program_that_passes_only_once(self) -> None:
        result = self.search(self.build("stateful.c"), 2, 10**9)
        self.assert_error(result, "not repeatable")
        self.assertFalse((self.folder / "heddle-out").exists())

    def test_a_failure_that_does_not_replay(self) -> None:
        result = self.search(self.build("stateful.c"), 5, 5)
        self.assertEqual((result.status, result.failure["confirmed"]), (1, False), result.text)
        self.assertRegex(result.stdout, "unconfirmed: .*files")
        self.assertIn("unconfirmed", self.heddle("show", result.failure["trace"]).stdout)
        self.assert_passes(self.heddle("replay", result.failure["trace"]))

    def test_a_program_that_always_fails(self) -> None:
        result = self.search("false")
        self.assert_fails(result, "exit")
        self.assertIn("fails on every schedule tried", result.stdout)
        self.assertEqual((result.summary["schedules"], result.summary["first_failure"]), (1, 1))

    def test_a_race_lost_in_the_first_schedule_is_still_a_race(self) -> None:
        binary = self.build("noisy.c")
        results = [self.search("-s", "random", "--seed", seed, binary) for seed in range(30)]
        self.assertIn(1, [result.summary["first_failure"] for result in results])
        self.assertFalse(any(result.failure["every_schedule"] for result in results))

    def test_nothing_interleaved(self) -> None:
        self.assertIn("nothing interleaved", self.search("true").summary["caveats"][0])


class StockPrograms(HeddleTest):
    def test_compressors(self) -> None:
        numbers = random.Random(1)
        self.write("input", b"".join(b"%d\n" % numbers.getrandbits(20) for _ in range(200000)))
        for command in "pigz -p4 -b32 -c input", "zstd -q -T4 -B512K -c input":
            with self.subTest(command):
                result = self.search("-n", 20, "--", *command.split())
                self.assert_passes(result)
                self.assertEqual(result.summary["schedules"], 20)
                self.assertGreaterEqual(result.summary["workers"], 3)
