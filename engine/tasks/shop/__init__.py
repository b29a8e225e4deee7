"""A small web shop in the manner of WebShop: search, compare, choose options and buy."""

import math
import re
from collections.abc import Sequence
from random import Random
from typing import Annotated, Any, Literal

from engine.core.picture import Picture
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.offers import PUZZLE, Offer
from engine.tasks.base import Check, Task
from engine.tasks.shop.catalogue import BUILT_IN, BUTTONS, label, read_catalogue, terms
from engine.tasks.shop.judge import replay
from engine.tasks.shop.picture import browser
from engine.tasks.shop.reader import EXAMPLE, read_input
from engine.tasks.shop.site import Page, Site, as_query

ALIASES = {
    "buy": "buy now",
    "next": "next page",
    "prev": "previous page",
    "previous": "previous page",
    "features": "details",
    "description": "details",
    "search": "back to search",
}
BACK = {"item": "back to results", "details": "back to item"}


class ShopSettings(Settings):
    undo: Annotated[Literal["yes", "no"], about("Whether moves can be undone.")] = "yes"


class Shop(Task[Page]):
    name = "shop"
    title = "Web shop"
    position = 6
    family = "Web navigation"
    input_help = (
        "What to buy: a product, with any features, options and price limit. For a catalogue of "
        "your own, add a table headed 'name,price,features' and a column for each option, with "
        "'|' between values."
    )
    example = EXAMPLE
    settings = ShopSettings
    move_format = "Write a move as search[words] or click[link]."
    state_format = (
        'one line in one of these forms: Search page. / Results for "words", page 1. / '
        'Item [name], from "words" page 1. Chosen: options. / '
        'Details of [name], from "words" page 1. Chosen: options. / Bought [name]. Chosen: options.'
    )

    def __init__(self, text: str, settings: ShopSettings) -> None:
        wish, products, currency = read_input(text)
        self.wish, self.site = wish, Site(products, currency)
        self.offers = PUZZLE if settings.undo == "yes" else PUZZLE - {Offer.UNDO}
        self.initial = Page()
        words = " ".join(wish.words)
        parts = [words, *map(" ".join, wish.options.items())]
        if wish.limit is not None:
            bound = "at most" if wish.limit_included else "under"
            parts.append(f"{bound} {self.site.money(wish.limit)}")
        self.caption = ", ".join(parts)
        named = terms(" ".join(products))
        kind = " ".join(word for word in wish.words if terms(word) <= named)
        queries = [kind, words, " ".join([words, *wish.options.values()])]
        self.queries = list(dict.fromkeys(as_query(query) for query in queries if query))
        self._suitable = {
            item
            for item, product in products.items()
            if terms(words) <= terms(" ".join([item, *product.features]))
            and all(value in product.options.get(name, ()) for name, value in wish.options.items())
            and wish.affords(product)
        }
        self._from_search = 1 + min(self._from_results(query, 1) for query in self.queries)
        best = self._from_search if self._suitable else self.heuristic(self.initial)
        # Room to read one wrong item's details and come back, and to read the right one's.
        self.horizon = int(best) + 6

    @classmethod
    def generate(cls, rng: Random, settings: Settings) -> str:
        product = rng.choice(list(read_catalogue(BUILT_IN).values()))
        kind = product.name.partition(" ")[2]
        options = [f"{option} {rng.choice(values)}" for option, values in product.options.items()]
        limit = 10 * (product.cents // 1000 + rng.randint(1, 2))
        return ", ".join([f"{rng.choice(product.features)} {kind}", *options, f"under ${limit}"])

    def moves(self, state: Page) -> list[Move]:
        if state.view == "search":
            return [Move(f"search[{query}]", Page("results", query)) for query in self.queries]
        return [Move(f"click[{link}]", page) for link, page in self.site.links(state).items()]

    def apply(self, state: Page, action: str) -> Move | None:
        """Any words may be searched for, not only those that `moves` suggests."""
        said = re.fullmatch(r"search\[(.*)\]", action.strip().lower())
        if said and state.view == "search" and (query := as_query(said[1])):
            return Move(f"search[{query}]", Page("results", query))
        return super().apply(state, action)

    def is_over(self, state: Page) -> bool:
        return state.view == "bought"

    def is_goal(self, state: Page) -> bool:
        return self.is_over(state) and state.item in self._suitable and not self._unchosen(state)

    def _unchosen(self, state: Page) -> int:
        return len(self.wish.options.items() - set(state.chosen))

    def heuristic(self, state: Page) -> float:
        """The clicks left if the product in view, or the next one opened, were the right one."""
        if self.is_over(state):
            return 0 if self.is_goal(state) else math.inf
        to_item = {"search": 2, "results": 1, "details": 1, "item": 0}[state.view]
        return to_item + self._unchosen(state) + 1

    def statement(self) -> str:
        return (
            "You are in a web shop. On the search page, search for any words. Results show names "
            "and prices. An item's page has its options, and a link to its details, which list "
            "its features. Choose every option that you need before you click buy now: buying "
            f"cannot be undone. Buy this in as few moves as possible: {self.caption}."
        )

    def describe(self, state: Page) -> str:
        return self.site.describe(state)

    def situation(self, state: Page, actions: Sequence[str]) -> str:
        available = "; ".join(move.action for move in self.moves(state)) or "none"
        available += "; or a search for other words" if state.view == "search" else ""
        return f"{super().situation(state, actions)}\nAvailable moves: {available}"

    def read_state(self, text: str) -> Page | None:
        return self.site.read_page(text)

    def read_moves(self, line: str, state: Page) -> list[Move]:
        line = line.lower()
        said = re.findall(r"(?<![a-z])(search|click)[ *:]{0,4}\[+([^\[\]]*)\]", line)
        # Without brackets, only a line that is nothing but a move counts.
        head = r"[\W\d]*(?:(?:move|action)[ \d*]*:\W*)?"
        if not said and (bare := re.match(rf"{head}(search|click)\b(?: for| on)?(.*)", line)):
            quoted = re.fullmatch(r'["“(].*["”)]', bare[2].strip(" *`:."))
            if quoted or (bare[1] == "click" and self._is_link(self._link(bare[2], state))):
                said = [(bare[1], bare[2])]
        return [
            Move(f"{verb}[{as_query(text) if verb == 'search' else self._link(text, state)}]", None)
            for verb, text in said
            if label(text)
        ]

    def _is_link(self, link: str) -> bool:
        return link in BUTTONS or link in self.site.products or link in self._choices().values()

    def _choices(self, item: str = "") -> dict[str, str]:
        """Each option's link, by its value. The item's own come first, then the instruction's."""
        products = self.site.products

        def of(name: str) -> list[tuple[str, str]]:
            return [
                (key, value) for key, values in products[name].options.items() for value in values
            ]

        wanted, own = list(self.wish.options.items()), of(item) if item else []
        pairs = [pair for name in products for pair in of(name)] + wanted + own
        pairs += [pair for pair in wanted if pair in own]
        return {value: f"{option} {value}" for option, value in pairs}

    def _link(self, text: str, state: Page) -> str:
        if (link := label(text)) in self.site.links(state) or link in self.site.products:
            return link
        link = re.sub(r"^(?:the|a|an) | (?:button|link)$|(?<= )the ", "", link)
        if link == "back" or (link == "prev" and state.view in BACK):
            return BACK.get(state.view, "back to search")
        return self._choices(state.item).get(link) or ALIASES.get(link, link)

    def picture(self, state: Page) -> Picture:
        return browser(state, self.site)

    def check(self, answer: list[Any]) -> Check:
        return replay(answer, self.wish, self.site)

    def cost_to_go(self, state: Page) -> float:
        if self.is_over(state):
            return self.heuristic(state)
        if state.view == "search":
            return self._from_search
        onward, anew = self._from_results(state.query, state.number), 1 + self._from_search
        if state.view == "results":
            return min(onward, anew)
        buy = self._unchosen(state) + 1 if state.item in self._suitable else math.inf
        return (state.view == "details") + min(buy, 1 + onward, anew)

    def _from_results(self, query: str, number: int) -> float:
        """Turn to a suitable product, open it, choose its options and buy."""
        pages = enumerate(self.site.results(query), 1)
        turns = (abs(n - number) for n, items in pages if not self._suitable.isdisjoint(items))
        return min(turns, default=math.inf) + len(self.wish.options) + 2


TASKS = [Shop]
