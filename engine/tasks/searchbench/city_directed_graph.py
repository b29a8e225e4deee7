"""The shortest trip over one-way roads that calls twice at each of two cities."""

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from random import Random
from string import ascii_uppercase
from typing import Any

from engine.core.picture import Box, Caption, Line, Picture, Shape
from engine.tasks.base import distances
from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.overshooting import Overshooting
from engine.tasks.searchbench.problem import FULL_EFFORT, Broken, scaled
from engine.tasks.searchbench.published import as_record, listed, require, table, whole
from engine.tasks.searchbench.route import START, Route
from engine.tasks.searchbench.solving import Effort, Successor

# Where the traveller is, and every visit so far in alphabetical order, this one included.
State = tuple[str, tuple[str, ...]]
MAX_CITIES, CALLS, CITY_SIZE = 18, 2, 22
# "A" and "I" are words too, so a letter counts only where the words around it make it a city.
TRAVELLING = (
    r"(?:\b(?i:to|at|from|via|through|visit|revisit|city):? |(?:->|→) ?)['\"]?([A-Z])\b(?!'[a-z])"
    r"|\b([A-Z])(?=['\"]? ?(?:-+>|→|to [A-Z]\b))|\b(?i:then) ([A-Z])\b(?!'| (?!and|then)[a-z])"
)
EXAMPLE = [[0, 1, 0, 0, 1], [0, 0, 1, 0, 0], [0, 0, 0, 1, 1], [0, 1, 1, 0, 1], [1, 0, 0, 0, 0]]


class CityDirectedGraph(Route[State], Overshooting[State]):
    name = "city_directed_graph"
    title = "City graph"
    position = 210
    published_count = 102
    example = as_record(name, [EXAMPLE, ["S", "B", "C", "D", "E"], "S", "C", "D"])
    fields = ("matrix", "cities", "start", "first_stop", "second_stop")
    form = Form(str, "to {}", TRAVELLING, "[A-Z]")
    opening_cost = 1
    move_format = "Write a move as the city it enters, such as: to B"
    data_format = (
        "state is (city, visits), with a sorted tuple that names a city once for each visit. "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
    rules = {
        "city": "The trip keeps to the cities on the map.",
        "road": "Each move follows one road, in its direction.",
        "once": "No city but the two stops is visited again, not even the start.",
    }
    goals = {
        START: "Begin at the start.",
        "twice": "Visit each of the two stops exactly twice, in any order, and end anywhere.",
    }
    cost_words = "1 for each city listed, the start included."
    answer_words = "the name of every city on the way, the start included."

    def load(self, *args: Any) -> None:
        rows = table(args[0], "matrix", 3, MAX_CITIES)
        require(len(rows) == len(rows[0]), "matrix must be square")
        self.matrix = [[whole(cell, "a cell of matrix", 0, 1) for cell in row] for row in rows]
        self.cities: list[str] = listed(args[1], "cities", len(rows), len(rows))
        lettered = all(city in list(ascii_uppercase) for city in self.cities)
        require(lettered, "each city must be named by one capital letter")
        require(len({*self.cities}) == len(rows), "the cities' names must all differ")
        known = all(city in self.cities for city in args[2:])
        require(known and len({*args[2:]}) == 3, "the start and the stops must be three of cities")
        start, self.stops = args[2], args[3:]
        self.roads = {
            city: [other for other, road in zip(self.cities, row, strict=True) if road]
            for city, row in zip(self.cities, self.matrix, strict=True)
        }
        looped = any(city in others for city, others in self.roads.items())
        require(not looped, "no road may lead from a city to itself")
        self.data = dict(zip(self.fields, (self.matrix, self.cities, *args[2:]), strict=True))
        self.initial, self.opening = (start, (start,)), (start,)
        self.caption = f"{len(rows)} cities, from {start} by {' and '.join(self.stops)}"
        self.horizon = len(rows) + 1
        self._tours = self._shortest_tours()

    def _shortest_tours(self) -> dict[tuple[str, int, int], float]:
        """By city and the calls due at each stop: the roads needed if any city could be reused."""
        beyond = {city: distances(self.roads[city], self.roads.__getitem__) for city in self.cities}
        tours: dict[tuple[str, int, int], float] = {}
        for first, second, city in product(range(CALLS + 1), range(CALLS + 1), self.cities):
            calls = [(self.stops[0], first - 1, second), (self.stops[1], first, second - 1)]
            tours[city, first, second] = min(
                (1 + beyond[city].get(c[0], math.inf) + tours[c] for c in calls if c in tours),
                default=0,
            )
        return tours

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        size, density = scaled(difficulty, 7, 10, 15), 0.22
        while True:
            # A round trip through every city, so that none is cut off, and then roads at random.
            ring = rng.sample(range(size), size)
            following = dict(pairwise([*ring, ring[0]]))
            matrix = [
                [int(j == following[i] or (i != j and rng.random() < density)) for j in range(size)]
                for i in range(size)
            ]
            cities = rng.sample(ascii_uppercase, size)
            problem = cls.of(args := [matrix, cities, *rng.sample(cities, 3)])
            roads = len(problem.exact(problem.initial, Effort(FULL_EFFORT)).elements)
            if roads >= (rng.choice([6, 7, 7, 7]) if difficulty else 5):
                return args

    def legal(self, state: State) -> Iterator[Successor]:
        here, visits = state
        for city in self.roads[here]:
            if city in self.stops or city not in visits:
                yield city, (city, tuple(sorted([*visits, city]))), 1

    def _calls_due(self, state: State) -> tuple[int, int]:
        return CALLS - state[1].count(self.stops[0]), CALLS - state[1].count(self.stops[1])

    def is_goal(self, state: State) -> bool:
        return self._calls_due(state) == (0, 0)

    def is_over(self, state: State) -> bool:
        return min(self._calls_due(state)) < 0

    def heuristic(self, state: State) -> float:
        return self._tours.get((state[0], *self._calls_due(state)), math.inf)

    def _map(self) -> str:
        return "\n".join(f"{city}: {' '.join(to) or 'none'}" for city, to in self.roads.items())

    def scene(self) -> str:
        return (
            "Cities are joined by one-way roads. Each line gives a city, then those that its "
            f"roads lead to:\n{self._map()}\nA trip starts at {self.opening[0]}, and its two "
            f"stops are {' and '.join(self.stops)}."
        )

    def describe(self, state: State) -> str:
        return f"at {state[0]}, visited: {' '.join(state[1])}"

    def read_state(self, text: str) -> State | None:
        found = re.search(r"\b([A-Z])\W+(?i:visited)\b((?:\W+[A-Z]\b)+)", text)
        if not found:
            return None
        visits = re.findall("[A-Z]", found[2])
        known = found[1] in visits and {*visits} <= {*self.cities}
        return (found[1], tuple(sorted(visits))) if known else None

    def _tally(self, state: State) -> str:
        return ", ".join(f"{stop}: {state[1].count(stop)} of {CALLS}" for stop in self.stops)

    def sketch(self, state: State) -> str:
        def marked(city: str) -> str:
            return f"[{city}]" if city == state[0] else f"({city})" if city in state[1] else city

        return (
            f"{' '.join(map(marked, self.cities))}\n[here] (visited); calls at {self._tally(state)}"
            f"\nroads from {state[0]}: {' '.join(self.roads[state[0]]) or 'none'}"
        )

    def picture(self, state: State) -> Picture:
        return self.picture_after([state])

    def picture_after(self, states: Sequence[State]) -> Picture:
        radius, half = min(125, 30 + 8 * len(self.cities)), CITY_SIZE / 2
        middle, turn = radius + half + 2, 2 * math.pi / len(self.cities)
        at = {
            city: complex(middle, middle) + cmath.rect(radius, turn * index - math.pi / 2)
            for index, city in enumerate(self.cities)
        }

        def road(origin: str, city: str, colour: str, thickness: float) -> Line:
            way = at[city] - at[origin]
            margin = way * (half + 3) / max(abs(way.real), abs(way.imag))
            start, end = at[origin] + margin, at[city] - margin
            return Line((start.real, start.imag), (end.real, end.imag), colour, thickness, True)

        here, visits = states[-1]
        fills = dict.fromkeys(visits, "sky") | dict.fromkeys(self.stops, "good") | {here: "accent"}
        shapes: list[Shape] = [
            *(road(origin, to, "wall", 0.6) for origin in self.cities for to in self.roads[origin]),
            *(road(a, b, "accent", 2) for (a, _), (b, _) in pairwise(states) if a != b),
            *(
                Box(p.real - half, p.imag - half, CITY_SIZE, CITY_SIZE, fills.get(c, "card"), c)
                for c, p in at.items()
            ),
            Caption(middle, 2 * middle + 8, self._tally(states[-1])),
        ]
        return Picture(2 * middle, 2 * middle + 18, shapes)

    def _index(self, city: str) -> int:
        if city not in self.cities:
            raise Broken("city", "there is no such city")
        return self.cities.index(city)

    def set_out(self, place: str) -> State:
        self._index(place)
        return place, (place,)

    def follow(self, state: State, element: str) -> tuple[State, float]:
        if not self.matrix[self._index(state[0])][self._index(element)]:
            raise Broken("road", f"no road leads there from {state[0]}")
        visits = sorted([element, *state[1]])
        if visits.count(element) > 1 and element not in self.stops:
            raise Broken("once", f"{element} was visited before")
        return (element, tuple(visits)), 1

    def inspect_end(self, state: State) -> None:
        for stop in self.stops:
            if (calls := state[1].count(stop)) != CALLS:
                raise Broken("twice", f"the visits to {stop} are {calls}, not {CALLS}")


TASKS = [CityDirectedGraph]
