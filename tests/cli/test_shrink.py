"""What `heddle test` does with a failing schedule before it reports it."""

import os
import signal
import time

from harness import HeddleTest

SPURIOUS_EVENT = "2 1"


class Shrink(HeddleTest):
    def events(self, result) -> list[str]:
        return (self.folder / result.failure["trace"]).read_text().splitlines()[2:-1]

    def has_spurious(self, result) -> bool:
        return any(line.split()[:2] == SPURIOUS_EVENT.split() for line in self.events(result))

    def test_the_fewest_preemptions_are_left(self) -> None:
        for source, fewest in [("examples/shop.c", 1), ("twenty.c", 1), ("tests/programs/buggy/cond_if_not_while.c", 2)]:
            binary = self.build(source)
            for seed in 1, 2:
                with self.subTest(source=source, seed=seed):
                    result = self.search("-s", "random", "--seed", seed, binary)
                    self.assert_fails(result, "assertion")
                    self.assertEqual(result.failure["preemptions"], fewest)
                    again = self.heddle("replay", result.failure["trace"])
                    self.assertEqual(again.failure["preemptions"], fewest)

    def test_whatever_found_the_failure(self) -> None:
        binary = self.build("twenty.c")
        for strategy in "dpor", "pct:depth=20":
            self.assertEqual(self.search("-s", strategy, "-n", 20000, binary).failure["preemptions"], 1)

    def test_it_can_be_turned_off(self) -> None:
        result = self.search("-s", "random", "--no-shrink", self.build("twenty.c"))
        self.assertGreater(result.failure["preemptions"], 10)
        self.assertNotIn("shrunk", result.stdout)

    def test_one_trace_is_left_and_no_run_is_counted(self) -> None:
        binary = self.build("twenty.c")
        result = self.search(binary)
        self.assertEqual(os.listdir(self.folder / "heddle-out"), ["twenty-1.trace"])
        self.assertEqual(result.summary["schedules"], self.search("--no-shrink", binary).summary["schedules"])

    def test_a_seed_gives_one_result(self) -> None:
        binary = self.build("examples/shop.c")
        self.assertEqual(self.events(self.search(binary)), self.events(self.search(binary)))

    def test_oddities_go_unless_they_are_needed(self) -> None:
        binary = self.build("restless.c")
        odd = 0
        for seed in range(1, 7):
            words = "-s", "random", "--seed", seed, binary
            odd += "timed out" in self.search("--no-shrink", *words).stdout
            result = self.search(*words)
            self.assertNotIn("timed out", result.stdout)
            self.assertFalse(self.has_spurious(result))
        self.assertGreater(odd, 0)
        result = self.search(self.build("restless.c", "-DIF"))
        self.assertTrue(self.has_spurious(result))
        self.assertEqual(result.failure["preemptions"], 0)

    def test_each_failure_stays_itself(self) -> None:
        words = "--keep-going", self.build("two_bugs.c")
        found, shrunk = ([(failure["kind"], failure["line"]) for failure in self.search(*off, *words).summary["failures"]]
                         for off in (["--no-shrink"], []))
        self.assertEqual(len(found), 2)
        self.assertEqual(found, shrunk)

    def test_runs_that_write_files_are_not_cut_short(self) -> None:
        result = self.search("-s", "random", self.build("lock_file.c"))
        self.assert_fails(result, "exit")
        self.assertEqual(result.failure["preemptions"], 1)
        self.assertFalse((self.folder / "held").exists())

    def test_an_interrupt_loses_nothing(self) -> None:
        process = self.start("test", "-j1", "--seed", 1, self.build("lock_file.c"), "slowly")
        while not (self.folder / "heddle-out/lock_file-1.trace").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        result = self.finish(process)
        self.assert_fails(result, "exit")
        self.assertFalse((self.folder / "held").exists())
        self.assertEqual(self.heddle("replay", result.failure["trace"]).failure["message"], result.failure["message"])
