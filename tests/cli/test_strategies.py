"""Each strategy against a probability or a property that was worked out by hand."""

import math
import re

from harness import HEDDLE, HeddleTest

RUNS = 4000
SAMPLERS = "auto random biased pct pct-task pos site surw lockstep delay idb greedy ql".split()


class Sampling(HeddleTest):
    def instrument(self, source):
        return self.build(source, compiler=(HEDDLE, "cc"))

    def share(self, strategy, *command, runs=RUNS):
        result = self.search("--keep-going", "--no-shrink", "-n", runs, "-s", strategy, *command)
        self.assertEqual(result.summary["schedules"], runs, result.text)
        return result.summary["failing_schedules"] / runs

    def assert_share(self, expected, strategy, *command):
        """Within four standard deviations, which for 0 and 1 is exactly."""
        with self.subTest(strategy=strategy, command=command[1:]):
            self.assertAlmostEqual(self.share(strategy, *command), expected,
                                   delta=4 * math.sqrt(expected * (1 - expected) / RUNS))


class Workers(Sampling):
    def test_walks(self):
        orders = self.instrument("orders.c")
        # With its start, a has four steps and b two. At most one of the first five may be b's.
        self.assert_share(6 / 32, "random", orders, "aaab", "aaab")
        # Either a begins, and b cuts in never or for one step in one of three gaps; or b only starts.
        stay, leave = 0.8, 0.2
        expected = (stay**3 + 3 * leave**2 * stay**2 + leave * stay**3) / 2
        self.assert_share(expected, "biased:stay=0.8", orders, "aaab", "aaab")
        self.assert_share(1 / 2, "biased:stay=0", orders, "aaabbb", "ababab")

    def test_each_change_of_priority_and_each_delay_buys_one_preemption(self):
        orders = self.instrument("orders.c")
        self.assert_share(1 / 6, "pct:depth=0", orders, "aabbcc", "bbccaa")
        self.assert_share(1, "delay:depth=0", orders, "aabbcc", "aabbcc")
        for name in "pct", "delay":
            for preemptions, pattern in (1, "abba"), (2, "abab"):
                self.assert_share(0, f"{name}:depth={preemptions - 1}", orders, "aabb", pattern)
                self.assertGreater(self.share(f"{name}:depth={preemptions}", orders, "aabb", pattern), 0.01)

    def test_pct_task_keeps_a_chain_together(self):
        chains = self.instrument("bench/programs/task_chains.c")
        self.assert_share(1 / 2, "pct-task:depth=0", chains)
        self.assert_share(0, "random", chains)
        # Here each continuation is drawn anew, and the other chain's start must be the lowest of all.
        self.assertLess(self.share("pct:depth=0", chains), 0.05)

    def test_pos_draws_again_only_on_a_conflict(self):
        orders = self.instrument("orders.c")
        self.assert_share(1 / 8, "pos:starts=first", orders, "aaab", "aaab")  # three fair draws
        self.assert_share(1 / 4, "pos:starts=first", orders, "aaab", "aaab", "apart")  # the lowest of four

    def test_surw_makes_all_orders_equally_likely(self):
        orders = self.instrument("orders.c")
        for pattern in "aaaaab", "baaaaa":
            self.assert_share(1 / 6, "surw", orders, "aaaaab", pattern)
        self.assert_share(1 / 6, "surw:objects=all", orders, "aabb", "abab", "apart")

    def test_site_counts_a_crowd_as_one(self):
        orders = self.instrument("orders.c")
        crowd = "abcdefghijklmnopqrsZ"
        self.assertAlmostEqual(self.share("site", orders, crowd, "Z"), 1 / 2, delta=0.06)
        self.assert_share(1 / 20, "site:key=worker", orders, crowd, "Z")

    def test_lockstep_keeps_up_a_rhythm(self):
        orders = self.instrument("orders.c")
        # Half of the runs have turns of one step, half of those no lapses, and a begins half of those.
        self.assertGreater(self.share("lockstep", orders, "ab" * 20, "ab" * 20), 1 / 8)
        self.assertGreater(self.share("lockstep", orders, "aab" * 12, "aab" * 12), 0.005)

    def test_idb_raises_its_bound_when_new_states_run_out(self):
        orders = self.instrument("orders.c")
        self.assertEqual(self.share("idb:state=user", orders, "aabb", "abba", runs=100), 0)
        self.assertGreater(self.share("idb:state=user", orders, "aabb", "abba", runs=200), 0)
        self.assertGreater(self.share("idb:state=user,patience=5", orders, "aabb", "abab", runs=100), 0)

    def test_those_that_observe_follow_a_clue(self):
        orders = self.instrument("orders.c")
        pattern = "abbabaaabbabbbaaabab"  # one run in a million, by chance
        for strategy in "greedy:state=user", "ql:state=user", "ql:state=custom", "auto":
            with self.subTest(strategy):
                self.assertGreater(self.share(strategy, orders, pattern, pattern), 0)
        self.assert_share(0, "ql:state=inbox", orders, pattern, pattern)
        self.assert_share(6 / 32, "ql:alpha=0", orders, "aaab", "aaab")


class Values(Sampling):
    def test_ql_learns_coins_unless_told_not_to(self):
        command = self.instrument("bench/programs/string_match.c"), "0101010001", "coin"
        self.assertGreater(self.share("ql:state=user", *command), 0.206)
        self.assert_share(1 / 1024, "ql:state=user,data=random", *command)

    def test_ql_injects_failures_sparingly(self):
        coins = self.instrument("coins.c")
        self.assertAlmostEqual(self.share("ql", coins, "coin"), 1 / 2, delta=0.05)
        self.assertTrue(0 < self.share("ql", coins, "fault") < 0.02)

    def test_leaning_coins_cause_no_false_alarm_and_no_endless_run(self):
        coins = self.instrument("coins.c")
        for strategy in "auto", "ql":
            for name in "timer", "retry":
                with self.subTest(strategy=strategy, name=name):
                    result = self.search("-n", 500, "--max-steps", 20000, "-s", strategy, coins, name)
                    self.assert_passes(result)
                    self.assertEqual(result.summary["cut_schedules"], 0)


class Combinations(Sampling):
    def test_in_turn_and_in_relay(self):
        command = self.instrument("orders.c"), "aaab", "aaab"
        always, never = "delay:depth=0", "biased:stay=0"
        self.assertEqual(self.share(f"{always}+{never}+{never}+{never}", *command), 1 / 4)
        self.assert_share(1, f"{always}/100/{never}", *command)
        self.assert_share(0, f"{always}/0/{never}", *command)
        self.assert_share(1 / 2, f"{always}/3/pct:depth=0", *command)  # while main still creates
        self.assertEqual(self.share(f"{always}/100/random + {never}", *command), 1 / 2)

    def test_mistakes(self):
        for text, pattern in [("random+", "unknown strategy"), ("random/pct", "expected A/K/B"),
                              ("pos+dpor", "cannot be combined"), ("dfs/3/pos", "cannot be combined"),
                              ("random/x/pct", "expected a whole number"), ("", "from 1 to 16"),
                              ("+".join(["pct"] * 17), "from 1 to 16"), ("pos/5/pcx", "did you mean 'pct'")]:
            with self.subTest(text):
                self.assert_error(self.heddle("test", "-s", text, "true"), pattern)


class Searches(Sampling):
    def test_a_seed_repeats_across_processes_and_address_layouts(self):
        listed = re.findall(r"^  ([a-z-]+) ", self.heddle("test", "--help").stdout, re.M)
        self.assertEqual(listed[:len(SAMPLERS)], SAMPLERS)
        paxos = self.build("bench/programs/paxos.c", "-DFIXED", compiler=(HEDDLE, "cc"))
        for strategy in *SAMPLERS, "ql/40/site+auto/9/greedy":
            with self.subTest(strategy):
                words = "-n", 80, "--digest", "-s", strategy
                fixed, shuffled = ("setarch", "x86_64", "-R"), ("setarch", "x86_64")
                digests = {self.search(*words, *more, paxos).summary["digest"]
                           for more in [fixed, shuffled, ("--reset", "fork", *fixed)]}
                self.assertEqual(len(digests), 1)

    def test_a_pass_says_how_many_schedules_were_distinct(self):
        coins = self.instrument("coins.c")
        result = self.search("-j2", "-n", 5000, "-s", "random", coins, "die", 7)
        self.assertEqual(result.summary["distinct_schedules"], 7)
        self.assertIn(", 7 distinct,", result.stdout)
        result = self.search("-j2", "-n", 100000, "-s", "random", coins, "die", 100000)
        self.assertAlmostEqual(result.summary["distinct_schedules"] / 100000, 1 - 1 / math.e, delta=0.03)
        self.assertRegex(result.stdout, r", about \d\d,000 distinct,")

    def test_auto_finds_hard_bugs_of_many_shapes(self):
        shapes = self.build("bench/programs/shapes.c")
        commands = [(shapes, name) for name in
                    "wraparound philosophers tides permutation waltz rendezvous relay".split()]
        for name in "raft_v2 paxos chord failure_detector triangular_longest".split():
            commands.append(("--max-steps", 1000, self.instrument(f"bench/programs/{name}.c")))
        for command in commands:
            with self.subTest(command[-1]):
                result = self.search("-n", 30000, "--no-shrink", *command)
                self.assertEqual((result.status, result.failure.get("confirmed")), (1, True), result.text)
