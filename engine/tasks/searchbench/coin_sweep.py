"""Solves Coin Exchange by choosing coins in order of value, and lining them up afterwards.

An odd coin follows one that is no larger, and an even coin a larger one. So the coins up to any
value form chains, each of which starts with an even coin that awaits a larger one (a loose chain),
or with the very first coin (the lead chain). Any chain's end can take a later odd coin. Fewer
chains are never worse, so each coin joins all that it can, and only their number matters.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from engine.tasks.searchbench.solving import NO_WAY, Effort, Solution, Successor, a_star

# The values dealt with, the amount still due, the loose chains, and whether there is a lead chain.
Sweep = tuple[int, int, int, bool]
TABLE_CELLS_PER_NODE = 50


def cheapest_coins(
    coins: Sequence[int], tax: Mapping[int, int], due: int, last: int | None, effort: Effort
) -> Solution:
    """`last` is the coin that the first must follow, if there is one."""
    if due <= 0:
        return NO_WAY if due else Solution(0, [])
    stock = Counter(coin for coin in coins if coin <= due)
    values = sorted({*stock, last} if last else stock)
    least = _least_tax(values, stock, tax, due, effort)

    def successors(sweep: Sweep) -> Iterator[Successor]:
        index, due, loose, led = sweep
        if index == len(values):
            return
        if (value := values[index]) == last:
            loose, led = max(loose - 1, 0), True
        yield 0, (index + 1, due, loose, led), 0
        for taken in range(1, min(stock[value], due // value) + 1):
            if value % 2 == 0:
                chains = max(loose, taken), led
            elif loose or led:
                chains = max(loose - taken, 0 if led else 1), led
            elif last is None:
                chains = 0, True
            else:
                return
            yield taken, (index + 1, due - taken * value, *chains), taken * tax[value]

    found = a_star(
        (0, due, 0, False),
        successors,
        lambda sweep: sweep[:2] == (len(values), 0) and sweep[2] + sweep[3] == 1,
        lambda sweep: least[sweep[0]][sweep[1]],
        effort,
    )
    if math.isinf(found.cost):
        return NO_WAY
    return Solution(found.cost, _lined_up(dict(zip(values, found.elements, strict=True)), last))


def _least_tax(
    values: list[int], stock: Counter[int], tax: Mapping[int, int], due: int, effort: Effort
) -> list[list[float]]:
    """By index and amount: its least tax in the values from there on, if order did not matter."""
    effort.spend(stock.total() * due // TABLE_CELLS_PER_NODE)
    table = [row := [0, *[math.inf] * due]]
    for value in reversed(values):
        for _ in range(stock[value]):
            fee, pairs = tax[value], zip(row[value:], row, strict=False)
            row = row[:value] + [old if old <= rest + fee else rest + fee for old, rest in pairs]
        table.append(row)
    return table[::-1]


def _lined_up(taken: dict[int, int], last: int | None) -> list[int]:
    lead: list[int] = []
    loose: list[list[int]] = []
    for value, copies in taken.items():
        if value == last:
            lead = [value, *(loose.pop() if loose else [])]
        if value % 2 == 0:
            loose = [[value, *(loose.pop() if loose else [])] for _ in range(copies)] + loose
            continue
        for _ in range(copies):
            chain = loose[0] if loose and not lead else lead
            chain += [value, *(loose.pop() if loose and loose[-1] is not chain else [])]
    return (lead or loose[0])[last is not None :]
