"""dfs, dpor and the verdict `verified`."""

from math import factorial

from harness import HEDDLE, HeddleTest


class Exhaustive(HeddleTest):
    def setUp(self):
        super().setUp()
        self.classes = self.build("classes.c", compiler=(HEDDLE, "cc"))

    def explore(self, strategy, *words):
        return self.search("-s", strategy, "-n", 10**6, *words)

    def assert_verified(self, result, schedules=None):
        self.assertEqual((result.status, result.summary["verdict"]), (0, "verified"), result.text)
        self.assertRegex(result.stdout, "^verified: no schedule fails")
        if schedules:
            self.assertEqual(result.summary["schedules"], schedules, result.text)

    def assert_only_passes(self, result, reason):
        self.assert_passes(result)
        self.assertRegex("\n".join(result.summary["caveats"]), reason)

    def test_dpor_counts(self):
        for kind, threads, classes in (("locks", 6, factorial(6)), ("readers", 9, 2**8), ("claims", 6, 6),
                                       ("choices", 4, 3**4)):
            for jobs in 1, 3:
                with self.subTest(kind=kind, jobs=jobs):
                    self.assert_verified(self.explore("dpor", "-j", jobs, self.classes, kind, threads), classes)

    def test_the_registry_has_concuerrors_counts(self):
        for clients, classes in (3, 90), (4, 2520):
            binary = self.build("bench/programs/registry.c", f"-DCLIENTS={clients}", compiler=(HEDDLE, "cc"))
            self.assert_verified(self.explore("dpor", binary), classes)

    def test_spin_loops_end(self):
        self.assert_verified(self.explore("dpor", self.classes, "spins", 3))
        self.assert_verified(self.explore("dfs", self.classes, "spins", 2))
        result = self.explore("dpor", self.classes, "counts", 2)
        self.assert_only_passes(result, "never repeats its state")
        self.assertLess(result.summary["schedules"], 10_000)

    def test_anything_missing_forbids_verified(self):
        for words, reason in (([self.classes, "sleeps", 2], "too long to end early"),
                              ([self.classes, "relaxes", 2], "weaker"),
                              (["-n", 5, self.classes, "locks", 4], "stopped before its end"),
                              (["--max-steps", 10, self.classes, "locks", 3], "limit of 10 steps"),
                              (["--shard", "1/2", self.classes, "locks", 3], "only one shard of 2")):
            with self.subTest(reason):
                self.assert_only_passes(self.explore("dpor", *words), reason)
        self.assert_verified(self.explore("dpor", "--allowance", 10, self.classes, "sleeps", 2))
        self.assert_only_passes(self.explore("dpor", self.build("harmless.c")), "not built with")

    def test_allowed_races_are_explored(self):
        self.assert_fails(self.explore("dpor", self.classes, "races", 3), "race")
        self.assert_verified(self.explore("dpor", "--allow-races", self.classes, "races", 3))
        self.assert_only_passes(self.explore("dpor", "--allow-races", "-n", 20, self.classes, "hammers", 2),
                                "made too often")

    def test_the_order_of_calls_that_libc_locks(self):
        binary = self.build("locked_calls.c", compiler=(HEDDLE, "cc"))
        for kind in "writes", "reads", "seeds":
            for strategy in "auto", "dpor", "dfs":
                with self.subTest(kind=kind, strategy=strategy):
                    out = self.folder / f"{kind}-{strategy}"
                    self.assert_fails(self.explore(strategy, "--out", out, binary, kind), "assertion")
            self.assert_verified(self.explore("dpor", binary, kind, "locked"), 2)
        self.assert_verified(self.explore("dpor", binary, "prints"), 1)

    def test_a_race_inside_a_string_before_cxx20(self):
        binary = self.build("shared_string.cpp", "-std=c++17", compiler=(HEDDLE, "c++"))
        self.assert_verified(self.explore("dpor", binary, "locked"))
        self.assert_fails(self.explore("dpor", binary), "race")

    def test_dfs_repeats_no_schedule(self):
        counts = []
        for bound in 0, 1, 2:
            result = self.explore("dfs", "--preemption-bound", bound, self.classes, "locks", 2)
            self.assert_only_passes(result, f"every schedule with at most {bound} preemption")
            counts.append(result.summary["schedules"])
        for jobs in 1, 2:
            whole = self.explore("dfs", "-j", jobs, self.classes, "locks", 2)
            self.assert_verified(whole, whole.summary["distinct_schedules"])
            counts.append(whole.summary["schedules"])
        self.assertTrue(counts[0] < counts[1] < counts[2] < counts[3] == counts[4], counts)

    def test_dfs_finds_the_fewest_preemptions(self):
        self.assert_passes(self.explore("dfs", "--preemption-bound", 3, self.classes, "alternates", 2))
        for jobs in 1, 2:
            result = self.explore("dfs", "-j", jobs, "--no-shrink", self.classes, "alternates", 2)
            self.assert_fails(result, "assertion")
            self.assertEqual(result.failure["preemptions"], 4)
        self.assert_fails(self.heddle("replay", result.failure["trace"]), "assertion")

    def test_shards_divide_dfs(self):
        def count(*words):
            return self.explore("dfs", *words, self.classes, "readers", 3).summary["schedules"]

        shards = [count("--shard", f"{i}/3") for i in range(3)]
        self.assertEqual(sum(shards), count())
        self.assertGreater(min(shards), sum(shards) / 10)

    def test_auto_ends_early_only_with_a_proof(self):
        small = self.explore("auto", self.classes, "locks", 4)
        self.assert_verified(small)
        self.assertLess(small.summary["schedules"], 1000)
        for words in ("locks", 12), ("relaxes", 2):
            large = self.explore("auto", "-n", 3000, self.classes, *words)
            self.assert_passes(large)
            self.assertEqual(large.summary["schedules"], 3000)

    def test_bad_options(self):
        self.assert_error(self.search("--preemption-bound", 1, "true"), "only with -s dfs")
        for shard in "3/2", "1", "1/0":
            self.assert_error(self.search("--shard", shard, "true"), "--shard")
