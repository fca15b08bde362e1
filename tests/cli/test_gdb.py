"""`heddle replay --gdb`, with a real gdb in batch mode."""

import re

from harness import HeddleTest


class Debugger(HeddleTest):
    def debug(self, source: str, *commands: str, arguments: tuple[str, ...] = ()) -> str:
        found = self.search(self.build(source, "-O0"), *arguments)
        words = ["-batch", "-nx", *(word for command in commands for word in ("-ex", command))]
        options = [f"--gdb-arg={word}" for word in words]
        return self.heddle("replay", "--gdb", *options, found.failure["trace"]).text

    def test_it_stops_at_a_deadlock_with_every_thread_visible(self) -> None:
        text = self.debug("examples/bank.cpp", "run", "info threads", "thread apply all backtrace")
        self.assertIn("SIGTRAP", text)
        self.assertGreaterEqual(len(re.findall(r"^[* ] +\d+ +Thread ", text, re.MULTILINE)), 3, text)
        self.assertEqual(len(re.findall(r"Account::transfer .*bank\.cpp:11", text)), 2, text)

    def test_breakpoints_and_stepping_keep_the_schedule(self) -> None:
        text = self.debug("examples/shop.c", "break shop.c:19", "run", "next", "next", "delete",
                          "continue", "print stock", "backtrace")
        self.assertRegex(text, r"Breakpoint 1, buy ")
        self.assertIn("$1 = -1", text)
        self.assertRegex(text, r"main \(\) at .*shop\.c:31")

    def test_it_runs_the_program_unless_told_how(self) -> None:
        self.assertIn("SIGTRAP", self.debug("examples/shop.c"))

    def test_it_says_what_failed_and_shows_the_programs_own_frame(self) -> None:
        text = self.debug("tickets.c", "run", "print count")
        self.assertIn("heddle: assertion failed: finished == ", text)
        self.assertIn("$1 = 1", text)

    def test_threads_have_their_names_stacks_and_storage(self) -> None:
        text = self.debug("tickets.c", "run", "info threads", "thread apply all backtrace",
                          "thread apply all print ticket")
        self.assertEqual(re.findall(r'^ +\d+ +Thread .*"(1\.\d)"', text, re.MULTILINE),
                         ["1.1", "1.2", "1.3"], text)
        self.assertEqual(len(re.findall(r"in clerk \(.*tickets\.c:22", text)), 3, text)
        self.assertRegex(" ".join(re.findall(r"^\$\d = (\d+)", text, re.MULTILINE)),
                         r"^(10[123] ){3}7$")

    def test_stepping_over_trapped_calls_and_spin_loops_keeps_the_schedule(self) -> None:
        for arguments in (), ("spin",):
            text = self.debug("tickets.c", "break clerk", "run", "delete", *["next"] * 4, "continue",
                              arguments=arguments)
            self.assertIn("issued++;", text)
            self.assertIn("heddle: assertion failed: finished == ", text)

    def test_it_stops_where_the_user_makes_the_replay_diverge(self) -> None:
        text = self.debug("tickets.c", "break clerk", "run", "return (void *)0",
                          "delete", "continue")
        self.assertIn("heddle: the replay has left its trace", text)
