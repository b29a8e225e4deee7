"""Pays an exact amount at the least tax, with coins whose order is bound by their parity."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import Any

from engine.core.picture import Picture
from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.boards import board
from engine.tasks.searchbench.coin_sweep import cheapest_coins
from engine.tasks.searchbench.overshooting import Overshooting
from engine.tasks.searchbench.problem import FULL_EFFORT, Broken, scaled
from engine.tasks.searchbench.published import as_record, listed, require, whole
from engine.tasks.searchbench.solving import Effort, Solution, Successor

# The coins left in order of value, the total taken, and the last coin taken.
State = tuple[tuple[int, ...], int, int | None]
MAX_COINS, MAX_AMOUNT, COINS_PER_ROW = 100, 5_000, 10
TAKING = (
    r"(?i)(?:\b(?:tak(?:e|ing)|pick(?: up)?|choose|select|use|add|(?:start|begin|end|finish) with"
    r"|then|finally,?)(?: (?:the|an?|another|coin|of|value|worth|with))*|^coin):? "
    r"([0-9]{1,6})\b(?![.,] ?[0-9]| (?:more |of the )?(?:coins|moves|steps)\b)"
)
STATE = re.compile(
    r"(?i)total\W*([0-9]{1,9})\b.*?last(?: coin)?\W*([0-9]{1,6}|none)\b.*?left\W*?"
    r"(none|[0-9][0-9 ,]*)"
)


class CoinExchange(Overshooting[State]):
    name = "coin_exchange"
    title = "Coin exchange"
    position = 203
    category = "subset_sum"
    published_count = 105
    example = as_record(name, [[4, 7, 2, 9, 4], {"2": 1, "4": 2, "7": 3, "9": 8}, 15])
    fields = ("coins", "tax", "target")
    form = Form(int, "take {}", TAKING)
    move_format = "Write a move as the coin it takes, such as: take 7"
    data_format = (
        "state is (coins left, total so far, last coin or None). "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
    rules = {
        "stock": "Each move takes one coin. A value can be taken as often as it is listed.",
        "smaller": "A coin that is smaller than the one just before it must be even.",
        "larger": "A coin that is as large as the one just before it, or larger, must be odd.",
    }
    goals = {"total": "The coins taken add up to exactly the target."}
    picture_key = "Blue: coins taken. Orange: the last one."
    cost_words = "The tax on every coin taken."
    answer_words = "the values of the coins, in the order taken."

    def load(self, *args: Any) -> None:
        given = listed(args[0], "coins", 1, MAX_COINS)
        self.coins = [whole(coin, "a coin", 1, MAX_AMOUNT) for coin in given]
        require(isinstance(args[1], dict), "tax must map each coin's value to its tax")
        self.tax = {
            whole(value, "a value in tax", 1, MAX_AMOUNT): whole(tax, "a tax", 0, 999)
            for value, tax in args[1].items()
        }
        for coin in self.coins:
            require(coin in self.tax, f"tax must have an entry for the coin {coin}")
        self.target = whole(args[2], "target", 1, MAX_AMOUNT)
        self.data = dict(zip(self.fields, (self.coins, self.tax, self.target), strict=True))
        self.initial = tuple(sorted(self.coins)), 0, None
        self.rate = {value: tax / value for value, tax in self.tax.items()}
        self.caption = f"{self.target} from {len(self.coins)} coins"
        self.horizon = max(1, sum(total <= self.target for total in accumulate(self.initial[0])))

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        while True:
            if difficulty:
                target = scaled(difficulty, 0, 200, 490) + rng.randint(-11, 11)
                coins = [rng.randint(2, target // 10) for _ in range(rng.randint(24, 57))]
                large = range(target // 8, target // 2)
                coins += rng.sample(large, rng.choice([0, 0, 1, 2]))
            else:
                coins = [rng.randint(2, 15) for _ in range(7)]
                target = sum(rng.sample(coins, 4))
            rng.shuffle(coins)
            tax = {str(coin): rng.randint(1, min(coin, 20)) for coin in coins}
            problem = cls.of(args := [coins, tax, target])
            taken = problem.exact(problem.initial, Effort(FULL_EFFORT)).elements
            if len(taken) >= (7 if difficulty else 3):
                return args

    def legal(self, state: State) -> Iterator[Successor]:
        left, total, last = state
        for coin in dict.fromkeys(left):
            if last is None or coin % 2 == (coin >= last):
                at = left.index(coin)
                yield coin, (left[:at] + left[at + 1 :], total + coin, coin), self.tax[coin]

    def is_goal(self, state: State) -> bool:
        return state[1] == self.target

    def is_over(self, state: State) -> bool:
        return state[1] > self.target

    def heuristic(self, state: State) -> float:
        """The tax if coins could be cut, and taken in any order: the lowest rates first."""
        due, paid = self.target - state[1], 0
        if due <= 0:
            return math.inf if due else 0
        for coin in sorted(state[0], key=self.rate.__getitem__):
            if coin >= due:
                return paid + math.ceil(self.tax[coin] * due / coin)
            due, paid = due - coin, paid + self.tax[coin]
        return math.inf

    def exact(self, state: State, effort: Effort) -> Solution:
        left, total, last = state
        return cheapest_coins(left, self.tax, self.target - total, last, effort)

    def scene(self) -> str:
        taxes = ", ".join(f"{self.tax[value]} on a {value}" for value in sorted({*self.coins}))
        return (
            f"You must pay a target of {self.target}, one coin at a time, and any coin may come "
            f"first. Your coins are: {', '.join(map(str, self.coins))}.\n"
            f"The tax on each coin taken is {taxes}."
        )

    def describe(self, state: State) -> str:
        left, total, last = state
        return f"total {total}, last {last or 'none'}, left: {' '.join(map(str, left)) or 'none'}"

    def read_state(self, text: str) -> State | None:
        if not (found := STATE.search(text)):
            return None
        left = sorted(map(int, re.findall(r"[0-9]{1,9}", found[3])))
        last = int(found[2]) if found[2].isdigit() else None
        if Counter(left) - Counter(self.coins) or last not in (None, *self.coins):
            return None
        return tuple(left), int(found[1]), last

    def _taken(self, state: State) -> Counter[int]:
        return Counter(self.initial[0]) - Counter(state[0])

    def sketch(self, state: State) -> str:
        taken = " ".join(f"({coin})" for coin in self._taken(state).elements())
        left = " ".join(f"({coin})" for coin in state[0])
        return (
            f"taken: {taken or 'none'}\nleft:  {left or 'none'}\n"
            f"total {state[1]} of {self.target}, last {state[2] or 'none'}"
        )

    def picture(self, state: State) -> Picture:
        taken, cells = self._taken(state), []
        for coin in self.initial[0]:
            newest = coin == state[2] and taken[coin] == 1
            cells.append(("accent" if newest else "sky" if taken[coin] > 0 else "card", str(coin)))
            taken[coin] -= 1
        rows = [cells[at : at + COINS_PER_ROW] for at in range(0, len(cells), COINS_PER_ROW)]
        tax = sum(self.tax[coin] for coin in self._taken(state).elements())
        return board(rows, f"total {state[1]} of {self.target}, tax {tax}")

    def follow(self, state: State, element: int) -> tuple[State, float]:
        left, total, last = list(state[0]), state[1], state[2]
        if element not in left:
            raise Broken("stock", "no coin of that value is left")
        if last is not None and element < last and element % 2:
            raise Broken("smaller", f"it is odd and smaller than {last}")
        if last is not None and element >= last and not element % 2:
            raise Broken("larger", f"it is even and not smaller than {last}")
        left.remove(element)
        return (tuple(left), total + element, element), self.tax[element]

    def inspect_end(self, state: State) -> None:
        if state[1] != self.target:
            raise Broken("total", f"the coins add up to {state[1]}, not to {self.target}")


TASKS = [CoinExchange]
