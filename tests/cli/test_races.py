"""The race detector against a naive model that keeps whole histories, on random scripts."""

import random

from harness import HEDDLE, HeddleTest

THREADS, BYTES, ATOMICS = 5, 40, 3
SEEDS = 10


class Model:
    """A set holds the accesses that happen before some point."""

    def __init__(self):
        self.accesses = []
        self.known, self.fenced, self.glimpsed = ([set() for _ in range(THREADS)] for _ in range(3))
        self.released, self.heads = [set() for _ in range(ATOMICS)], [None] * ATOMICS

    def rivals(self, thread, verb, a, b):
        return [number for number, (other, span) in enumerate(self.accesses)
                if verb in "rw" and "w" in (verb, other) and span & set(range(a, a + b))
                and number not in self.known[thread]]

    def apply(self, thread, verb, a, b):
        known = self.known[thread]
        if verb in "rw":
            known.add(len(self.accesses))
            self.accesses.append((verb, set(range(a, a + b))))
        if verb in "lu":
            (known if b else self.glimpsed[thread]).update(self.released[a])
        if verb == "s" and self.heads[a] != thread:
            self.released[a] = set()
        if verb in "su":
            self.released[a] |= known if b else self.fenced[thread]
        if verb == "s" or (verb == "u" and b):
            self.heads[a] = thread
        if verb == "f" and b:
            self.fenced[thread] = set(known)
        if verb == "f" and not b:
            known |= self.glimpsed[thread]


def draw(source):
    thread, verb = source.randrange(THREADS), source.choice("rrrwwwlsuf")
    if verb in "rw":
        return thread, verb, source.randrange(BYTES), source.choice([1, 1, 2, 4, 8, 11, 17])
    return thread, verb, source.randrange(ATOMICS), source.randrange(2)


def make_script(source):
    """Actions with no race, and one more that races with just one of them."""
    model, script = Model(), []
    while True:
        action = draw(source)
        rivals = model.rivals(*action)
        if len(rivals) == 1 and len(script) > 300:
            return script, action
        if not rivals:
            model.apply(*action)
            script.append(action)


class Exactness(HeddleTest):
    def test_random_scripts(self):
        program = self.build("script.c", compiler=(HEDDLE, "cc"))

        def play(script):
            words = [" ".join(map(str, action)) for action in script]
            return self.search("-s", "random", "-n", 3, "--allowance", 0, "--no-shrink", program, *words)

        for seed in range(SEEDS):
            with self.subTest(seed):
                script, racing = make_script(random.Random(seed))
                self.assert_passes(play(script))
                self.assert_fails(play([*script, racing]), "race")
