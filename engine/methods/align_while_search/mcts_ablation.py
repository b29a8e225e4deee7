"""The `mcts` ablation: UCT over orders of checks, in worlds drawn from the belief."""

import math
from collections import Counter
from collections.abc import Mapping
from random import Random

DISCOUNT, EXPLORATION = 0.8, 0.7


def visit_shares(
    belief: Mapping[str, float], unseen: Mapping[str, float], simulations: int, rng: Random
) -> dict[str, float]:
    """Each type's share of the visits as the first check. The reward is for finding it soon."""
    visits: Counter[tuple[str, ...]] = Counter()
    rewards: dict[tuple[str, ...], float] = {}
    types = [kind for kind in belief if unseen[kind]]

    def bound(path: tuple[str, ...]) -> float:
        if not visits[path]:
            return math.inf
        doubt = math.sqrt(math.log(visits[path[:-1]]) / visits[path])
        return round(rewards[path] / visits[path] + EXPLORATION * doubt, 9)

    for _ in range(simulations):
        [truth] = rng.choices(types, [belief[kind] + 1e-12 for kind in types])
        left, misses = (
            {kind: int(unseen[kind]) for kind in types},
            rng.randrange(int(unseen[truth])),
        )
        path: tuple[str, ...] = ()
        while path.count(truth) <= misses:
            options = [kind for kind in types if left[kind]]
            in_tree = visits[path] > 0
            kind = max(options, key=lambda k: bound((*path, k))) if in_tree else rng.choice(options)
            left[kind] -= 1
            path += (kind,)
        for depth in range(len(path) + 1):
            is_new = not visits[path[:depth]]
            visits[path[:depth]] += 1
            rewards[path[:depth]] = rewards.get(path[:depth], 0) + DISCOUNT ** (len(path) - 1)
            if is_new and depth:
                break
    return {kind: visits[kind,] / simulations for kind in types}
