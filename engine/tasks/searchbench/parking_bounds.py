"""Lower bounds for `parking`: what a plan would cost if parked blocks never had to move again,
and each dig could use the cheapest open stacks."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from engine.tasks.searchbench.solving import Effort, TooHard

# Above any bound within the size limits, and small enough for 16 bits.
NEVER = 30_000
ENTRIES_PER_UNIT, MOST_ENTRIES = 32, 100_000_000
# What a stack is used as. Only a stack that starts mixed has the third.
HOME, OPEN, MIXED = range(3)


class Site(NamedTuple):
    """A stack as it starts. Its lists are by colour."""

    cost: int
    # What it takes to gather each colour here.
    prices: list[int]
    # The blocks that lie on its bottom run.
    buried: list[int]
    # The colours in it, as a bit mask.
    colours: int


def bounds(sites: Sequence[Site], effort: Effort) -> tuple[list[int], Sequence[int]]:
    """The place value of each stack, and the table.

    An index has a digit for the use of each stack, above a bit for each colour that has a home.
    """
    import numpy as np

    colours = len(sites[0].prices)
    bases = [3 if any(site.buried) else 2 for site in sites]
    *places, size = accumulate(bases, mul, initial=1 << colours)
    if size > MOST_ENTRIES:
        raise TooHard
    effort.spend(size // ENTRIES_PER_UNIT + (size >> colours) + 30 * colours * len(sites))
    table = np.full(size, NEVER, np.int16)
    layouts = np.arange(0, size, 1 << colours)
    uses = np.array([layouts // p % b for p, b in zip(places, bases, strict=True)], np.int8)
    homes = (uses == HOME).sum(0)
    homeless = 1 - (np.arange(1 << colours)[:, None] >> np.arange(colours) & 1)
    costs = np.array([site.cost for site in sites])[:, None]
    table[layouts[homes == colours] + (1 << colours) - 1] = 0
    for homed in reversed(range(colours)):
        sets = np.flatnonzero(homeless.sum(1) == colours - homed)
        rows, use = layouts[homes == homed], uses[:, homes == homed]
        # Each colour that is in the open and has no home needs an open stack to itself.
        loose = np.bitwise_or.reduce((use != MIXED) * np.array([[s.colours] for s in sites]))
        crowded = np.bitwise_count(loose[:, None] & ~sets) > (use == OPEN).sum(0)[:, None]
        best = np.full((len(rows), len(sets)), NEVER, np.int32)
        # A colour that has a home already leads to an entry that is NEVER.
        with_each = sets | 1 << np.arange(colours)[:, None]
        for site, place, fit in zip(sites, places, use == OPEN, strict=True):
            after = table.reshape(-1, 1 << colours)[(rows[fit] - place) >> colours]
            price = np.array(site.prices, np.int16)[:, None]
            best[fit] = np.minimum(best[fit], (after[:, with_each] + price).min(1))
        best[crowded] = NEVER
        table[rows[:, None] + sets] = best
        # The biggest lot goes to the cheapest stack, the next to the next, and so on.
        cheapest = np.sort(np.where(use == OPEN, costs, NEVER), 0)[:colours].T
        lots = [-np.sort(-homeless[sets] * site.buried).T for site in sites]
        to_dig = (use == MIXED).sum(0)
        for left in range(1, bases.count(3) + 1):
            for stack in np.flatnonzero(np.array(bases) == 3):
                fit = (to_dig == left) & (use[stack] == MIXED)
                here = rows[fit, None] + sets
                digging = cheapest[fit] @ lots[stack] + table[here - places[stack]]
                table[here] = np.where(crowded[fit], NEVER, np.minimum(table[here], digging))
    return places, table.data
