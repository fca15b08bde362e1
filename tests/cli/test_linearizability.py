"""Tests that Heddle generates from a list of operations."""

import subprocess

from harness import HEDDLE, HeddleTest, Result


class Linearizability(HeddleTest):
    def check(self, source: str, *flags: str, schedules: int = 3000) -> Result:
        self.binary = self.build(source, *flags, compiler=(HEDDLE, "cc"))
        return self.search("-s", "random", "-n", schedules, self.binary)

    def minimize(self, found: Result) -> Result:
        self.assert_fails(found, "assertion")
        return self.heddle("minimize", found.failure["trace"])

    def test_correct_structures_pass_here_and_natively(self) -> None:
        for source, flags in ("examples/stack.c", ["-DFIXED"]), ("register.c", ["-DTHREADS=5", "-DCALLS=10"]):
            result = self.check(source, *flags)
            self.assert_passes(result)
            self.assertEqual(result.summary["caveats"], [])
            subprocess.run([self.binary], check=True)

    def test_a_failure_shrinks_to_a_short_history(self) -> None:
        result = self.minimize(self.check("examples/stack.c"))
        self.assertRegex(result.failure["message"], r"^not linearizable: push\((\d)\), pop\(\) = \1, pop\(\) = \1$")
        self.assertRegex(result.failure["file"], "stack.c$")
        self.assertNotIn("choose", result.stdout)

    def test_a_torn_update(self) -> None:
        result = self.minimize(self.check("register.c", "-DTORN"))
        self.assertRegex(result.failure["message"], r": add\(\d\) = 0, add\(\d\) = 0$")

    def test_a_call_comes_after_those_that_had_returned(self) -> None:
        result = self.minimize(self.check("register.c", "-DSTALE"))
        self.assertRegex(result.failure["message"], r": get\(\) = 0, add\(\d\) = 0, get\(\) = 0$")

    def test_a_proof_covers_every_order_of_calls(self) -> None:
        def prove(*flags: str) -> Result:
            binary = self.build("register.c", "-DTHREADS=2", "-DCALLS=1", *flags, compiler=(HEDDLE, "cc"))
            return self.search("-s", "dpor", "-n", 100000, binary)

        self.assertEqual(prove().summary["verdict"], "verified")
        for thread in 1, 2:
            self.assert_fails(prove(f"-DBLIND={thread}"), "assertion")

    def test_a_model_shows_a_sequential_bug(self) -> None:
        result = self.minimize(self.check("register.c", "-DWRONG"))
        self.assertRegex(result.failure["message"], r": add\(3\) = 0, \w+\(\d?\) = 4$")

    def test_too_many_orders_is_no_failure(self) -> None:
        result = self.check("register.c", "-DSILENT", "-DTHREADS=64", schedules=1)
        self.assert_passes(result)
        self.assertRegex(" ".join(result.summary["caveats"]), "too many orders")

    def test_misuse(self) -> None:
        for flag, pattern in ("-DMISMATCH", "same operations"), ("-DTHREADS=65", "at most 64"):
            result = self.check("register.c", flag)
            self.assert_fails(result, "misuse")
            self.assertRegex(result.failure["message"], pattern)
