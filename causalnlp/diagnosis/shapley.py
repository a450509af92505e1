"""Shapley values (Shapley 1953), exact or from sampled orders (Castro et al. 2009)."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

Coalition = frozenset[int]
Worth = Callable[[Sequence[Coalition]], Sequence[float]]
"""Gives each coalition's worth. It is called once, with all that are needed."""


class Shares(NamedTuple):
    """How a game's worth is shared among its players."""

    baseline: float
    """The worth of no players. With the values, it adds up to the worth of all."""
    values: list[float]
    errors: list[float]
    """The values' standard errors."""


def exact(players: int, worth: Worth) -> Shares:
    """Return each player's mean gain over all orders of joining, from all coalitions."""
    everyone = range(players)
    coalitions = [frozenset(c) for size in range(players + 1) for c in combinations(everyone, size)]
    of = dict(zip(coalitions, worth(coalitions), strict=True))
    values = [
        sum(
            (of[others | {player}] - of[others]) / (players * math.comb(players - 1, len(others)))
            for others in coalitions
            if player not in others
        )
        for player in everyone
    ]
    return Shares(of[frozenset()], values, [0.0] * players)


def sampled(players: int, worth: Worth, pairs: int, random: Random) -> Shares:
    """Return each player's mean gain over `pairs` (2 or more) random orders and their reverses.

    An order and its reverse together are exact for whatever only two players do together.
    """
    orders = []
    for _ in range(pairs):
        order = random.sample(range(players), players)
        orders += [order, order[::-1]]
    chains = [[frozenset(order[:size]) for size in range(players + 1)] for order in orders]
    coalitions = list(dict.fromkeys(coalition for chain in chains for coalition in chain))
    of = dict(zip(coalitions, worth(coalitions), strict=True))
    gains = [[0.0] * pairs for _ in range(players)]
    for number, (order, chain) in enumerate(zip(orders, chains, strict=True)):
        for player, (before, after) in zip(order, pairwise(chain), strict=True):
            gains[player][number // 2] += (of[after] - of[before]) / 2
    errors = [stdev(own) / math.sqrt(pairs) for own in gains]
    return Shares(of[frozenset()], list(map(fmean, gains)), errors)
