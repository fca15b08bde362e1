"""`heddle compare`."""

import json
import signal
import time
from xml.etree import ElementTree

from harness import HEDDLE, ROOT, HeddleTest


class Compare(HeddleTest):
    def compare(self, *words):
        return self.heddle("compare", "--json", "summary.json", "--seed", 1, *words)

    def test_it_measures_bugs_and_states(self):
        orders = self.build("orders.c", compiler=(HEDDLE, "cc"))
        result = self.compare("-s", "delay:depth=0", "-s", "pct:depth=0", "--trials", 40, "-n", 500,
                              "--state", "user", orders, "aabbcc", "bbccaa")
        self.assert_fails(result, "assertion")
        never, sometimes = result.summary["strategies"]
        self.assertEqual((never["found"], never["schedules"], never["schedules_to_bug"]), (0, 20000, None))
        self.assertEqual((sometimes["found"], sometimes["trials"]), (40, 40))
        self.assertAlmostEqual(sometimes["schedules_to_bug"], 6, delta=3)  # one of 3! orders
        self.assertAlmostEqual(sometimes["failing_share"], 1 / 6, delta=0.06)
        # The match has length 0 and then -1, or else any length up to 6.
        self.assertEqual((never["states"], sometimes["states"]), (2, 8))
        self.assertEqual(sometimes["curve"][-1], [500, 8])
        self.assertRegex(result.stdout, r"\ndelay:depth=0 +0/40 +- +- +0.00% +2\n")
        self.assert_fails(self.heddle("replay", result.failure["trace"]), "assertion")

    def test_a_trial_is_the_search_that_test_makes_with_its_seed(self):
        program = self.build("tests/programs/buggy/stats_flush_reset.c")
        (standing,) = self.compare("-s", "auto", "--trials", 1, program).summary["strategies"]
        self.assertEqual(standing["schedules_to_bug"], self.search("-n", 10000, program).summary["first_failure"])

    def test_a_source_file_under_every_strategy_with_a_plot(self):
        source = self.write("<a&b>.c", (ROOT / "bench/programs/calculator.c").read_bytes())
        result = self.compare("--trials", 0, "-n", 30, "--state", "user", "--svg", "plot.svg", source)
        self.assert_passes(result)
        names = [standing["strategy"] for standing in result.summary["strategies"]]
        self.assertLessEqual({"auto", "random", "ql", "surw"}, set(names))
        for standing in result.summary["strategies"]:
            self.assertEqual([point[0] for point in standing["curve"]], list(range(1, 31)))
        texts = [element.text for element in ElementTree.parse(self.folder / "plot.svg").iter()]
        self.assertLessEqual({"Distinct states of <a&b>.c", "distinct states", *names}, set(texts))
        self.assertEqual(texts[texts.index("auto") + 1], f"{result.summary['strategies'][0]['states']:,}")

    def test_an_interrupt_keeps_what_was_measured(self):
        program = self.build("harmless.c")
        process = self.start("compare", "--json", "summary.json", "--trials", 1, "-n", 10**12, "-t", 0.2, program)
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        result = self.finish(process)
        self.assert_passes(result)
        self.assertEqual(result.summary["strategies"][0]["trials"], 1)
        self.assertIn("interrupted", json.dumps(result.summary["caveats"]))

    def test_an_interrupt_hides_no_failure(self):
        process = self.start("compare", "--json", "summary.json", "--trials", 0, "-n", 10**12, "-s", "random",
                             self.build("examples/shop.c"))
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        self.assert_fails(self.finish(process), "assertion")

    def test_mistakes(self):
        self.assert_error(self.compare(), "no program given")
        self.assert_error(self.compare("-s", "random", "-s", "pcx", "true"), "did you mean 'pct'")
        self.assert_error(self.compare("./missing"), "missing")
        self.assert_error(self.compare("-s", "random", "--trials", 1, "-n", 5, "--svg", "/dev/full", "true"),
                          "cannot write /dev/full")
