"""dpor against unreduced dfs and sampling, on generated programs: see fixtures/interpreter.c.

PROGRAMS and SEED, in the environment, make a longer or a different run.
"""

import os
import random
from dataclasses import dataclass

from harness import HEDDLE, HeddleTest

PROGRAMS = int(os.environ.get("PROGRAMS", 40))
SEED = int(os.environ.get("SEED", 1))

ATOMICS = "l0 l1 s0 s1 x0 x1 c0 c1 z0".split()

# A kind of program: how its scripts run, and the phrases that they are made of.
FAMILIES = [
    ("threads", ATOMICS + "w0 L0 C0 o0".split()),
    ("threads", "(0)0 (1)1 (0(1)1)0 (1(0)0)1 (0l0)0 (0s0)0 t0 T0 S0 l0 s0".split()),
    ("threads", "(0v0)0 (0?0v0)0 (0V0)0 g0 g1 (0g0)0 (0g1)0 (0)0 s0 l0".split()),
    ("threads", "r0 R0 r1 R1 +0 +0 -0 -1 =0 b0 O0 s0 l0".split()),
    ("threads", "~0 s0 s0 z0 #0 #1 l1 s1 f0 F0 y0".split()),
    ("threads", "e0 e1 k0 T0 (0)0 (0e0)0 l0 s0 j0 j1 d0".split()),
    ("threads", "n0 n1 p0 N0 N1 l0 s0 s1 o0 (0)0".split()),
    ("threads", "K0 K1 U0 U1 M0 M1 -0 +0 e0 l0 s0 Q0".split()),
    ("pipe", "i0 i0 I0 l0 s0 (0)0".split()),
    ("workers", ">0 >1 >0 >1 >2 >3 <0 <1 <2 <4 {0 {2 [0 [2 n0 p0 o0 l0 s0".split()),
]

# Every write here also reads, so each class of schedules has an outcome of its own.
REVEALING = "l0 l1 l2 x0 x1 x2 c0 c1 (0)0 (1)1 (0l0)0 r0 R0 o0".split()


def generate(numbers, phrases, scripts, length):
    def phrase():
        chosen = numbers.choice(phrases)
        return "?0" + chosen if len(chosen) == 2 and numbers.random() < 0.2 else chosen

    texts = [""] * scripts
    for i in range(length):
        texts[i if i < scripts else numbers.randrange(scripts)] += phrase()
    return texts


@dataclass
class Reach:
    outcomes: set
    failures: set
    schedules: int
    is_whole: bool


class Generated(HeddleTest):
    def setUp(self):
        super().setUp()
        self.interpreter = self.build("interpreter.c", compiler=(HEDDLE, "cc"))

    def reach(self, strategy, limit, program, *options):
        log = self.folder / "outcomes"
        with open(log, "wb", opener=lambda path, flags: os.open(path, flags | os.O_APPEND)) as file:
            result = self.search("-s", strategy, "-n", limit, "--keep-going", "--no-shrink", *options,
                                 self.interpreter, file.fileno(), *program, pass_fds=[file.fileno()])
        self.assertIn(result.status, (0, 1), result.text)
        data, summary = log.read_bytes(), result.summary
        failures = {failure["kind"] for failure in summary["failures"]}
        self.assertLessEqual(failures, {"deadlock", "livelock"}, result.text)
        self.assertNotIn("did not repeat", result.text)
        return Reach({data[i:i + 8] for i in range(0, len(data), 8)}, failures, summary["schedules"],
                     summary["schedules"] < limit)

    def test_dpor_reaches_what_dfs_does_and_sampling_no_more(self):
        compared = 0
        for index in range(PROGRAMS):
            numbers = random.Random(SEED * 1_000_000 + index)
            mode, phrases = FAMILIES[index % len(FAMILIES)]
            program = [mode, *generate(numbers, phrases, numbers.choice([2, 3, 3]), numbers.randint(3, 6))]
            with self.subTest(index=index, program=program):
                reduced = self.reach("dpor", 20_000, program, "-j", 1 + index % 2)
                if not reduced.is_whole:
                    continue
                whole = self.reach("dfs", 30_000, program)
                sampled = self.reach("random+pos+pct+site", 400, program)
                for other in whole, sampled:
                    self.assertLessEqual(other.outcomes, reduced.outcomes)
                    self.assertLessEqual(other.failures, reduced.failures)
                if whole.is_whole:
                    self.assertEqual((whole.outcomes, whole.failures), (reduced.outcomes, reduced.failures))
                    compared += 1
        self.assertGreater(compared, PROGRAMS / 3)

    def test_sampling_finds_nothing_more_in_programs_too_large_for_dfs(self):
        for index in range(PROGRAMS // 2):
            numbers = random.Random(SEED * 1_000_000 + index)
            mode, phrases = FAMILIES[index % len(FAMILIES)]
            mixed = phrases + numbers.choice(FAMILIES[:-2])[1] * (index % 2)
            program = [mode, *generate(numbers, mixed, numbers.randint(3, 4), numbers.randint(6, 9))]
            with self.subTest(index=index, program=program):
                reduced = self.reach("dpor", 20_000, program)
                sampled = self.reach("random+pos+pct+site", 3000, program)
                if reduced.is_whole:
                    self.assertLessEqual(sampled.outcomes, reduced.outcomes)
                    self.assertLessEqual(sampled.failures, reduced.failures)

    def test_dpor_runs_each_class_once_however_it_is_divided(self):
        for index in range(PROGRAMS // 3):
            numbers = random.Random(SEED * 1_000_000 + index)
            program = ["threads", *generate(numbers, REVEALING, numbers.randint(3, 5), numbers.randint(6, 11))]
            with self.subTest(index=index, program=program):
                alone = self.reach("dpor", 10**6, program)
                self.assertEqual(alone.schedules, len(alone.outcomes))
                self.assertLessEqual(self.reach("random+pos", 2000, program).outcomes, alone.outcomes)
                self.assertEqual(self.reach("dpor", 10**6, program, "-j3"), alone)
                shards = [self.reach("dpor", 10**6, program, "--shard", f"{i}/2") for i in (1, 2)]
                self.assertEqual(sum(shard.schedules for shard in shards), alone.schedules)
                self.assertEqual(shards[0].outcomes | shards[1].outcomes, alone.outcomes)
