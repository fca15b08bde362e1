"""`heddle test` retries the failures that it saved, and keeps one trace of each."""

import os
import shutil

from harness import HEDDLE, ROOT, HeddleTest

RACY = b"""#include <pthread.h>
static int hits;
static void *count(void *unused) { hits++; return unused; }
int main(void) { pthread_t t; pthread_create(&t, 0, count, 0); count(0); pthread_join(t, 0); }
"""


class Regress(HeddleTest):
    def find(self, *words, kind="assertion", **options):
        found = self.search("-n", 100000, *words, **options)
        self.assert_fails(found, kind)
        return self.folder / found.failure["trace"]

    def again(self, *words, **options):
        """A search too short to find anything by itself."""
        return self.heddle("test", "-j1", "-s", "random", "-n", 1, *words, **options)

    def assert_retried(self, result, kind="assertion"):
        self.assert_fails(result, kind)
        self.assertIn("(saved trace, ", result.stdout)

    def files(self):
        out = self.folder / "heddle-out"
        return sorted(path.name for path in out.rglob("*") if path.is_file())

    def test_a_failure_comes_back_until_it_is_fixed(self):
        binary = self.build("rare.c")
        trace = self.find(binary)
        before = trace.read_bytes()
        self.assert_retried(self.again(binary))
        self.assertEqual(trace.read_bytes(), before)
        self.assert_passes(self.again("--seed", 1, binary))
        self.assert_passes(self.again(binary, "other arguments"))

        result = self.again(self.build("rare.c", "-DEXTRA", "-O0"))
        self.assert_retried(result)
        self.assert_fails(self.heddle("replay", result.failure["trace"]), "assertion")

        result = self.again(self.build("rare.c", "-DFIXED"))
        self.assert_passes(result)
        self.assertEqual(result.summary["schedules"], 1)
        self.assertEqual(self.files(), ["rare-1.trace"])

    def test_keep_going_searches_too(self):
        binary = self.build("rare.c")
        self.find(binary)
        result = self.again("--keep-going", "-n", 5, binary)
        self.assert_retried(result)
        self.assertEqual((result.summary["schedules"], result.summary["failing_schedules"]), (6, 1))

    def test_a_source_file_keeps_one_trace_and_one_binary(self):
        source = self.folder / "rare.c"
        for blank_lines in range(3):
            source.write_text("\n" * blank_lines + (ROOT / "tests/cli/fixtures/rare.c").read_text())
            result = self.heddle("test", source)
            self.assert_fails(result, "assertion")
            self.assertEqual(self.files(), ["rare", "rare-1.trace"])
        self.assert_fails(self.heddle("replay", result.failure["trace"]), "assertion")

        self.heddle("minimize", result.failure["trace"], "--out", "heddle-out")
        minimized = self.folder / "heddle-out/rare-2.trace"
        os.utime(minimized, (0, 0))
        self.heddle("test", source)
        self.assert_fails(self.heddle("replay", minimized), "assertion")

    def test_different_failures_keep_their_own_traces(self):
        binary = self.build("two_bugs.c")
        for _ in range(3):
            result = self.heddle("test", "--keep-going", "-n", 2000, binary)
            kinds = {failure["trace"]: failure["kind"] for failure in result.summary["failures"]}
            self.assertEqual(self.files(), ["two_bugs-1.trace", "two_bugs-2.trace"])
        for trace, kind in kinds.items():
            self.assert_fails(self.heddle("replay", trace), kind)

    def test_a_seed_replaces_only_its_own_trace(self):
        binary = self.build("examples/bank.cpp")
        for seed in 1, 2, 1, 2:
            self.find("--seed", seed, binary, kind="deadlock")
        self.assertEqual(self.files(), ["bank-1.trace", "bank-2.trace"])

    def test_damaged_and_foreign_traces_do_no_harm(self):
        good = self.find(self.build("rare.c")).read_bytes()
        out = self.folder / "heddle-out"
        for number, contents in enumerate([b"", good[:300], good.replace(b"trace 1", b"trace 9"), b"\xff" * 999], 2):
            (out / f"rare-{number}.trace").write_bytes(contents)
        os.mkfifo(out / "rare-10.trace")
        (out / "rare-11.trace").mkdir()
        (out / "rare-12.trace").symlink_to("/dev/zero")
        for number, foreign in enumerate(sorted((ROOT / "tests/cli/golden").glob("*.trace")), 20):
            shutil.copy(foreign, out / f"rare-{number}.trace")
        self.assert_retried(self.again("./rare"))
        for source in "harmless.c", "tests/programs/correct/timed_waits.c", "tests/programs/correct/atomic_spin_wait.c":
            self.build(source).rename(self.folder / "rare")
            self.assert_passes(self.again("./rare"))

    def test_only_the_newest_of_many_are_retried(self):
        trace = self.find(self.build("rare.c"))
        for number in range(2, 1000):
            os.link(trace, trace.with_name(f"rare-{number}.trace"))
        result = self.again(self.build("rare.c", "-DFIXED"))
        self.assert_passes(result)
        self.assertIn("not time to retry every trace", result.stdout)

    def test_the_input_is_todays(self):
        binary = self.build("reader.c")
        self.find(binary, "yes\n", feed=b"no\n")
        self.assert_passes(self.again(binary, "yes\n", feed=b"yes\n"))
        self.assert_retried(self.again(binary, "yes\n", feed=b"never\n"))

    def test_the_options_are_todays(self):
        binary = self.build(self.write("racy.c", RACY), compiler=(HEDDLE, "cc"))
        self.find(binary, kind="race")
        self.assert_retried(self.again(binary), "race")
        for options in ["--allow-races"], ["--suppressions", self.write("ignore", b"race:count\n")]:
            self.assert_passes(self.again(*options, binary))

    def test_a_program_that_a_retry_spoils_is_not_blamed(self):
        binary = self.build("stateful.c")
        self.write("runs", b"xx")
        self.assertEqual(self.search(binary, 2, 10**9).status, 1)
        (self.folder / "runs").unlink()
        self.assert_error(self.again(binary, 2, 10**9), "not repeatable")
