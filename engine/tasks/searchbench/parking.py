"""Solves restricted sorting exactly, by A* over plans of a normal form.

Capacity never matters: a stack that takes a block holds only its colour, and all of those fit.
So once it is settled which colour each stack holds when, each block just takes its own cheapest
way, and blocks of a colour that are together can stay together. A block need not leave a mixed
stack until that stack first takes one, when it can go straight to where it would be by then.
Hence some cheapest plan has only these steps:

- dig: empty a mixed stack down to its bottom run, each colour to its home or to one open stack;
- shift: move the whole lot in an open stack to another;
- settle: make an open stack a colour's home for good, and pay now for all that will come to it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.tasks.searchbench.buckets import cheapest_path
from engine.tasks.searchbench.parking_bounds import MIXED, NEVER, OPEN, Site, bounds
from engine.tasks.searchbench.solving import NO_WAY, Effort, Solution
from engine.tasks.searchbench.stacks import State, Transfer, bottom_run

# A lot is a byte: its colour in the high half, and its number of blocks in the low.
LOT = 16
# For `bytes.translate`: each clears the lots of one colour.
WITHOUT = [bytes(0 if lot // LOT == colour else lot for lot in range(256)) for colour in range(8)]
NOT_DIGGING = -1
# Its index in the table of bounds; the lot in each open stack; and the stack chosen to dig.
Node = tuple[int, bytes, int]
Step = tuple[Node, int, int]


class Parking:
    def __init__(self, state: State, costs: Sequence[int], height: int, effort: Effort) -> None:
        names = sorted({name for stack in state for name in stack})
        self.stacks = [[names.index(name) for name in stack] for stack in state]
        self.costs, self.effort, self.colours = costs, effort, range(len(names))
        self.runs = [bottom_run(stack) for stack in state]
        self.bottoms = [
            stack[-1] * LOT + run if stack else 0
            for stack, run in zip(self.stacks, self.runs, strict=True)
        ]
        self.sites = [self._site(index, height) for index in range(len(state))]
        self.places, self.bounds = bounds(self.sites, effort)
        self.by_cost = sorted(range(len(state)), key=costs.__getitem__)
        self.uses: dict[int, tuple[list[int], list[int]]] = {}

    def _site(self, index: int, height: int) -> Site:
        stack, run, cost = self.stacks[index], self.runs[index], self.costs[index]
        # Every plan pays the extra 1 once for each colour. It makes the bound 0 only at the end.
        prices = [1 + cost * (height - run * ([c] == stack[-1:])) for c in self.colours]
        buried = [stack[: len(stack) - run].count(colour) for colour in self.colours]
        return Site(cost, prices, buried, sum(1 << colour for colour in set(stack)))

    def solve(self) -> Solution:
        lots = bytes(0 if any(self.sites[n].buried) else lot for n, lot in enumerate(self.bottoms))
        index = len(self.bounds) - (1 << len(self.colours))
        start = index, lots, NOT_DIGGING
        bound = self.bounds[index]
        if bound == NEVER or not (path := cheapest_path(start, bound, self._steps, self.effort, 2)):
            return NO_WAY
        moves = self._moves(path)
        return Solution(sum(self.costs[target] for _, target in moves), moves)

    def _open_and_mixed(self, index: int) -> tuple[list[int], list[int]]:
        """The stacks of each use, cheapest first."""
        if (layout := index >> len(self.colours)) not in self.uses:
            tops = [*self.places[1:], len(self.bounds)]
            use = [index % top // place for place, top in zip(self.places, tops, strict=True)]
            self.uses[layout] = (
                [stack for stack in self.by_cost if use[stack] == OPEN],
                [stack for stack in self.by_cost if use[stack] == MIXED],
            )
        return self.uses[layout]

    def _to_park(self, index: int, stack: int) -> list[tuple[int, int]]:
        """The number and colour of each lot in a mixed stack that has no home, biggest first."""
        buried = enumerate(self.sites[stack].buried)
        return sorted(((n, c) for c, n in buried if n and not index >> c & 1), reverse=True)

    def _steps(self, node: Node, left: int) -> Iterator[Step]:
        index, lots, digging = node
        open_stacks, mixed = self._open_and_mixed(index)
        if digging != NOT_DIGGING:
            yield from self._digs(node, open_stacks)
            return
        for stack in open_stacks:
            yield from self._settlings(node, stack)
            if lot := lots[stack]:
                for target in open_stacks:
                    there = lots[target]
                    if target != stack and (not there or there // LOT == lot // LOT):
                        after = bytearray(lots)
                        after[stack], after[target] = 0, there + lot % LOT if there else lot
                        yield (index, bytes(after), digging), lot % LOT * self.costs[target], left
        # Choosing the stack is a step of its own, so that a bad choice is not spelt out.
        for stack in mixed:
            to_park, bound = self._to_park(index, stack), self.bounds[index - self.places[stack]]
            if bound < NEVER and len(to_park) <= len(open_stacks):
                least = sum(n * self.costs[open_stacks[i]] for i, (n, _) in enumerate(to_park))
                yield (index, lots, stack), 0, least + bound

    def _settlings(self, node: Node, stack: int) -> Iterator[Step]:
        index, lots, _ = node
        lot, site = lots[stack], self.sites[stack]
        # A colour settles before it arrives, so only a bottom run can be there already.
        settled = [lot // LOT] if lot == self.bottoms[stack] else []
        for colour in settled if lot else self.colours:
            after = index - self.places[stack] + (1 << colour)
            if not index >> colour & 1 and (bound := self.bounds[after]) < NEVER:
                price = site.prices[colour]
                if not lot and colour == self.bottoms[stack] // LOT:
                    price += site.cost * self.runs[stack]
                gathered = lots.translate(WITHOUT[colour])
                yield (after, gathered, NOT_DIGGING), price, bound

    def _digs(self, node: Node, open_stacks: list[int]) -> Iterator[Step]:
        index, lots, stack = node
        dug = bytearray(lots)
        dug[stack] = 0 if index >> self.bottoms[stack] // LOT & 1 else self.bottoms[stack]
        ways = [(dug, 0)]
        for number, colour in self._to_park(index, stack):
            further = []
            for so_far, cost in ways:
                for target in open_stacks:
                    if not (there := so_far[target]) or there // LOT == colour:
                        after = so_far.copy()
                        after[target] = (there or colour * LOT) + number
                        further.append((after, cost + number * self.costs[target]))
                self.effort.spend()
            ways = further
        index -= self.places[stack]
        for after, cost in ways:
            yield (index, bytes(after), NOT_DIGGING), cost, self.bounds[index]

    def _moves(self, path: list[Node]) -> list[Transfer]:
        """The plan, one block at a time."""
        stacks, moves = [stack.copy() for stack in self.stacks], []
        homes: dict[int, int] = {}

        def unload(source: int, keep: int, targets: dict[int, int]) -> None:
            while len(stacks[source]) > keep:
                target = targets[colour := stacks[source].pop(0)]
                stacks[target].insert(0, colour)
                moves.append((source, target))

        for (index, lots, digging), (after, then, _) in pairwise(path):
            grown = {
                lot // LOT: stack
                for stack, lot in enumerate(then)
                if lot > lots[stack] and stack != digging
            }
            if digging != NOT_DIGGING:
                unload(digging, self.runs[digging], homes | grown)
            elif after != index:
                [home] = set(self._open_and_mixed(index)[0]) - set(self._open_and_mixed(after)[0])
                homes[next(c for c in self.colours if (index ^ after) >> c & 1)] = home
            for stack in self._open_and_mixed(after)[0]:
                if not then[stack]:
                    unload(stack, 0, homes | grown)
        for stack in self._open_and_mixed(path[-1][0])[1]:
            unload(stack, 0, homes)
        return moves
