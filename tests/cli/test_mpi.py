"""One search across MPI ranks, all on this machine."""

import os
import signal
import subprocess
import time
from pathlib import Path

from harness import HEDDLE, HeddleTest

MPIRUN = ("mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader "
          "--mca oob_tcp_if_include lo -n 3").split()


def children(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


class Ranks(HeddleTest):
    def launch(self, *words):
        (self.folder / "summary.json").unlink(missing_ok=True)
        command = [*MPIRUN, HEDDLE, "test", "--mpi", "--json", "summary.json", *map(str, words)]
        process = subprocess.Popen(command, cwd=self.folder, env={**os.environ, "NO_COLOR": "1"},
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.terminate)
        return process

    def across(self, *words):
        return self.finish(self.launch(*words))

    def test_exhaustive_searches_have_the_counts_of_one_job(self):
        classes = self.build("classes.c", compiler=(HEDDLE, "cc"))
        registry = self.build("bench/programs/registry.c", "-DCLIENTS=4", compiler=(HEDDLE, "cc"))
        for words in ("dpor", classes, "locks", 7), ("dpor", registry), ("dfs", classes, "readers", 3):
            with self.subTest(words):
                alone, shared = self.search("-n", 10**7, "-s", *words), self.across("-t", 60, "-s", *words)
                self.assertEqual((shared.status, shared.summary["verdict"]), (0, "verified"), shared.text)
                self.assertEqual(shared.summary["schedules"], alone.summary["schedules"])
                self.assertEqual(shared.stdout.count("verified:"), 1)
        self.assertEqual(self.across("-t", 60, classes, "locks", 4).summary["verdict"], "verified")

    def test_sampling_shares_one_budget(self):
        result = self.across("-n", 1000, "-s", "random", self.build("bench/workloads/queue.c"))
        self.assert_passes(result)
        self.assertEqual((result.summary["schedules"], result.summary["distinct_schedules"]), (1000, 1000))

    def test_a_failure_on_one_rank_stops_all_and_leaves_one_trace(self):
        found = self.across("-t", 60, "-s", "dfs", self.build("classes.c", compiler=(HEDDLE, "cc")), "turns", 2)
        self.assert_fails(found, "assertion")
        self.assertLess(found.summary["seconds"], 30)
        self.assertEqual(found.stdout.count("error: assertion failed"), 1)
        self.assert_fails(self.heddle("replay", found.failure["trace"]), "assertion")

    def test_a_lost_rank_is_an_error(self):
        process = self.launch("-t", 60, "-s", "dpor", self.build("classes.c", compiler=(HEDDLE, "cc")), "locks", 14)
        while len(ranks := [rank for rank in children(process.pid) if children(rank)]) < 3:
            self.assertIsNone(process.poll())
            time.sleep(0.05)
        [last] = [rank for rank in ranks if b"WORLD_RANK=2" in Path(f"/proc/{rank}/environ").read_bytes()]
        os.kill(last, signal.SIGKILL)
        result = self.finish(process)
        self.assertNotEqual(result.status, 0)
        self.assertEqual((result.summary["verdict"], result.summary["error"]), ("error", "rank 2 was lost"))
