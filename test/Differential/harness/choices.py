"""Named random choices. A failure shrinks by replaying them with lower indices."""

import collections
import random
import zlib

import numpy as np


class Choices:
    def __init__(self, kind, seed, forced=None):
        self.seed = f"{kind}/{seed}"
        self.forced = forced or {}
        self.made = {}
        self.counts = collections.Counter()
        self.data = np.random.RandomState(zlib.crc32(self.seed.encode()))

    def pick(self, name, options):
        """One of `options`, which lists the simplest first. Repeat one to make it likelier."""
        options = list(options)
        key = name, self.counts[name]
        self.counts[name] += 1
        drawn = random.Random(f"{self.seed}/{key}").randrange(len(options))
        self.made[key] = min(self.forced.get(key, drawn), len(options) - 1)
        return options[self.made[key]]

    def chance(self, name, one_in=2):
        return self.pick(name, [False] * (one_in - 1) + [True])


def shrink(made, fails, attempts):
    """Lowers one choice at a time for as long as `fails` returns the choices it made."""
    progress = True
    while progress:
        progress = False
        for key in list(made):
            index = made.get(key, 0)
            for lower in sorted({0, index // 2, index - 1} - {-1, index}):
                attempts -= 1
                if attempts < 0:
                    return made
                if simpler := fails({**made, key: lower}):
                    made, progress = simpler, True
                    break
    return made
