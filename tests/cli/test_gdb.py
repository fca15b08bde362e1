"""`heddle replay --gdb`, with a real gdb in batch mode."""

import re

from harness import HeddleTest


class Debugger(HeddleTest):
    def debug(self, source: str, *commands: str) -> str:
        found = self.search(self.build(source, "-O0"))
        arguments = ["-batch", "-nx", *(word for command in commands for word in ("-ex", command))]
        options = [f"--gdb-arg={argument}" for argument in arguments]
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
