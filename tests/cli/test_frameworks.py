"""Test binaries of GoogleTest, Catch2 and cmocka, as they are."""

from pathlib import Path

from harness import HeddleTest


class Frameworks(HeddleTest):
    def check_failed(self, binary: Path, test: str, line: int, message: str) -> None:
        """The test is the second of three, so its threads are 1.2 and 1.3."""
        result = self.search(binary)
        self.assert_fails(result, "exit")
        self.assertEqual((result.failure["test"], result.failure["line"]), (test, line), result.text)
        self.assertRegex(result.stdout, rf"^error: test '{test}' failed\n  --> {binary.name}\.c(pp)?:{line}\n")
        self.assertIn(message, result.stdout)
        self.assertRegex(result.stdout, r"1 main +1\.2 add_one +1\.3 add_one")
        self.assertIn("create 1.2, 1.3", result.stdout)
        self.assertNotRegex(result.stdout, r"1\.[14]\b|testing::|Catch::")
        self.assertLessEqual(len(result.stdout.splitlines()), 50)
        self.assertIn(message, self.heddle("show", result.failure["trace"]).stdout)

    def check_hung(self, test: str, *command: object) -> None:
        result = self.search(*command)
        self.assert_fails(result, "deadlock")
        self.assertIn(f"(in test '{test}')", result.stdout.splitlines()[0])

    def test_googletest(self) -> None:
        binary = self.build("with_gtest.cpp", "-O0", "-lgtest", "-lgtest_main")
        self.check_failed(binary, "Counter.AddsTwice", 10, "Which is: 1\n      2\n    an update is <lost>\n")
        self.check_hung("Counter.DISABLED_Hangs", binary, "--gtest_also_run_disabled_tests", "--gtest_filter=*Hangs")
        self.assert_passes(self.search(binary, "--gtest_filter=*Before"))
        for option in "--gtest_color=yes", "--gtest_brief=1":
            result = self.search(binary, option)
            self.assertEqual(result.failure["test"], "Counter.AddsTwice", result.text)
            self.assertIn("    an update is <lost>\n", result.stdout)

    def test_catch2(self) -> None:
        binary = self.build("with_catch2.cpp", "-O0", "-lCatch2WithMain")
        self.check_failed(binary, "adds twice", 11, "1 == 2\n    with message:\n      an update is <lost>\n")
        self.check_hung("hangs", binary, "hangs")
        self.assert_passes(self.search(binary, "before"))

    def test_cmocka(self) -> None:
        binary = self.build("with_cmocka.c", "-lcmocka")
        self.check_failed(binary, "adds_twice", 10, "0x1 != 0x2")
        self.check_hung("hangs", binary, "hangs")
        self.assert_passes(self.search(binary, "adds_once"))
