"""Traces: saving them, opening them and running them again."""

import os

from harness import ROOT, HeddleTest

VERSION_1 = ROOT / "tests/cli/fixtures/version-1.trace"


class Replay(HeddleTest):
    def setUp(self) -> None:
        super().setUp()
        self.binary = self.build("noisy.c")
        found = self.search("./noisy", "two words", env={**os.environ, "PRIVATE": "s3cret"})
        self.assert_fails(found, "exit")
        self.trace = self.folder / found.failure["trace"]

    def test_it_repeats_from_anywhere(self) -> None:
        self.folder /= "elsewhere"
        self.folder.mkdir()
        for _ in range(5):
            result = self.heddle("replay", self.trace)
            self.assert_fails(result, "exit")
            self.assertRegex(result.stdout, r"^replaying: \./noisy 'two words' .*\nargument <two words>")

    def test_a_fixed_program_passes(self) -> None:
        self.build("noisy.c", "-DFIXED")
        self.assert_passes(self.heddle("replay", self.trace))

    def test_another_program_diverges(self) -> None:
        result = self.heddle("replay", self.trace, "--", self.build("examples/bank.cpp"))
        self.assert_error(result, "diverged: .*bank runs none of the functions in the trace")

    def test_traces_never_overwrite_each_other(self) -> None:
        before = self.trace.read_bytes()
        self.search(self.binary, "another")
        self.assertEqual(self.trace.read_bytes(), before)
        self.assertEqual(sorted(os.listdir(self.trace.parent)), ["noisy-1.trace", "noisy-2.trace"])

    def test_the_environment_is_left_out(self) -> None:
        self.assertNotIn(b"s3cret", self.trace.read_bytes())

    def test_a_trace_that_went_through_windows(self) -> None:
        copy = self.write("a copy", b"\xef\xbb\xbf" + self.trace.read_bytes().replace(b"\n", b"\r\n"))
        self.assert_fails(self.heddle("replay", copy), "exit")

    def test_show_needs_no_program(self) -> None:
        self.binary.unlink()
        result = self.heddle("show", self.trace)
        self.assertEqual(result.status, 0)
        self.assertRegex(result.stdout, r"lock race_lock +race\.h:\d+")
        self.assert_error(self.heddle("replay", self.trace), "cannot run ./noisy")


class Format(HeddleTest):
    def test_version_1_still_opens_whole(self) -> None:
        shown = self.heddle("show", VERSION_1).stdout
        for part in "stock == 0", "shop.c:31 in main", "1.2 buy", "lock shelf", "confirmed by replay":
            self.assertIn(part, shown)

    def test_version_1_still_replays(self) -> None:
        result = self.heddle("replay", VERSION_1, "--", self.build("examples/shop.c"))
        self.assert_fails(result, "assertion")

    def test_an_oversized_or_cut_file_is_refused_unread(self) -> None:
        for size, pattern in (65 << 30, "larger than the limit of 64 GiB"), (60 << 30, "truncated"):
            path = self.write("sparse", VERSION_1.read_bytes())
            os.truncate(path, size)
            self.assert_error(self.heddle("show", path), pattern)

    def test_from_a_pipe(self) -> None:
        whole = VERSION_1.read_bytes()
        self.assertIn("stock == 0", self.heddle("show", "/dev/stdin", feed=whole).stdout)
        self.assert_error(self.heddle("show", "/dev/stdin", feed=whole[:-40]), "truncated")
        self.assert_error(self.heddle("show", "/dev/stdin", feed=whole[:50] + bytes(99)), "not text")

    def test_damage(self) -> None:
        whole = VERSION_1.read_bytes()
        for contents, pattern in [
            (b"", "not a Heddle trace"),
            (whole[:100], "truncated"),
            (whole[: whole.rindex(b"end ")], "truncated"),
            (whole.replace(b"trace 1", b"trace 99", 1), "newer Heddle"),
            (whole.replace(b"shelf", b"shell"), "damaged"),
            (whole.replace(b"\nend ", b"\n0 0 0 999\nend "), r"damaged at line \d+"),
        ]:
            for command in "show", "replay":
                with self.subTest(pattern=pattern, command=command):
                    self.assert_error(self.heddle(command, self.write("bad", contents)), pattern)
