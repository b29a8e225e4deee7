"""The shop as a web site: its search engine, its pages, and how a page reads as text."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.tasks.shop.catalogue import Product, label, terms

PER_PAGE, MAX_QUERY_WORDS = 3, 60
View = Literal["search", "results", "item", "details", "bought"]
OPENINGS: dict[str, View] = {
    "search": "search",
    "result": "results",
    "item": "item",
    "detail": "details",
    "bought": "bought",
}


class Page(NamedTuple):
    """A state. An item's page remembers the results that it came from, to go back to them."""

    view: View = "search"
    query: str = ""
    number: int = 1
    item: str = ""  # the label of a product's name
    chosen: tuple[tuple[str, str], ...] = ()  # sorted by option


def as_query(text: str) -> str:
    return " ".join(label(text).split()[:MAX_QUERY_WORDS])


class Site:
    def __init__(self, products: dict[str, Product], currency: str) -> None:
        self.products = products
        self.currency = currency
        self._index = {
            item: terms(" ".join([item, *p.features, *map(" ".join, p.options.values())]))
            for item, p in products.items()
        }
        self.results = lru_cache(256)(self._results)

    def _results(self, query: str) -> list[list[str]]:
        """Pages of the products that match most words, the cheaper first. There is always one."""
        words = terms(query)
        scores = {item: len(words & known) for item, known in self._index.items()}
        least = max(1, max(scores.values()) / 2)
        found = [item for item in scores if scores[item] >= least]
        found.sort(key=lambda item: (-scores[item], self.products[item].cents))
        # In order of name within a page, or the first link would give the answer away.
        return [sorted(found[i : i + PER_PAGE]) for i in range(0, len(found), PER_PAGE)] or [[]]

    def listed(self, page: Page) -> list[str]:
        return self.results(page.query)[page.number - 1]

    def links(self, page: Page) -> dict[str, Page]:
        """What can be clicked, and the page that it opens."""
        if page.view in ("search", "bought"):
            return {}
        if page.view == "details":
            return {"back to item": page._replace(view="item")}
        if page.view == "results":
            links = {item: page._replace(view="item", item=item) for item in self.listed(page)}
            if page.number < len(self.results(page.query)):
                links["next page"] = page._replace(number=page.number + 1)
            if page.number > 1:
                links["previous page"] = page._replace(number=page.number - 1)
            return links | {"back to search": Page()}
        chosen = dict(page.chosen)
        return {
            f"{option} {value}": page._replace(
                chosen=tuple(sorted({**chosen, option: value}.items()))
            )
            for option, values in self.products[page.item].options.items()
            for value in values
            if chosen.get(option) != value
        } | {
            "details": page._replace(view="details"),
            "buy now": Page("bought", item=page.item, chosen=page.chosen),
            "back to results": Page("results", page.query, page.number),
            "back to search": Page(),
        }

    def money(self, cents: int) -> str:
        return f"{self.currency}{cents // 100}{f'.{cents % 100:02}' if cents % 100 else ''}"

    def describe(self, page: Page) -> str:
        if page.view == "search":
            return "Search page, with an empty search box."
        if page.view == "results":
            listed = "; ".join(map(self._offer, self.listed(page))) or "nothing found"
            pages = len(self.results(page.query))
            return f'Results for "{page.query}", page {page.number} of {pages}: {listed}.'
        product, chosen = self.products[page.item], f"Chosen: {write_chosen(page)}."
        if page.view == "bought":
            return f"Bought {self._offer(page.item)}. {chosen}"
        offer = f'{self._offer(page.item)}, from "{page.query}" page {page.number}'
        if page.view == "details":
            return (
                f"Details of {offer}. Features: {', '.join(product.features) or 'none'}. {chosen}"
            )
        options = "; ".join(f"{name} {' | '.join(of)}" for name, of in product.options.items())
        return f"Item {offer}. Options: {options or 'none'}. {chosen}"

    def _offer(self, item: str) -> str:
        return f"[{self.products[item].name}] {self.money(self.products[item].cents)}"

    def read_page(self, text: str) -> Page | None:
        """Which page the text means. What that page lists is for the site to say."""
        text = text.lower()
        opening = re.match(
            rf"\W*(?:(?:\w+ )?\w+[^\w:]*:\W*)?(?:search (?=res))?({'|'.join(OPENINGS)})", text
        )
        if not opening:
            return None
        view, text = OPENINGS[opening[1]], text[opening.end() :]
        if view == "search":
            return Page()
        source = re.search(r'(?:for|from):? ["“]([^"”]*)["”](?:\W*page (\d{1,6}))?', text)
        query, number = (as_query(source[1]), int(source[2] or 1)) if source else ("", 1)
        number = max(1, min(number, len(self.results(query))))
        if view == "results":
            return Page(view, query, number) if source else None
        named = re.search(r"\[([^\[\]]*)\]", text)
        heading = label(named[1] if named else text[: source.start() if source else None])
        if not (items := [item for item in self.products if f" {item} " in f" {heading} "]):
            return None
        item = max(items, key=len)
        chosen = self._read_chosen(text.rpartition("chosen")[2] if "chosen" in text else "", item)
        return Page(view, *(("", 1) if view == "bought" else (query, number)), item, chosen)

    def _read_chosen(self, text: str, item: str) -> tuple[tuple[str, str], ...]:
        parts = set(map(label, re.split(r"[,;](?!\d)", text)))
        chosen = {
            option: value
            for option, values in self.products[item].options.items()
            for value in values
            if parts & {f"{option} {value}", value} - {"nothing"}
        }
        return tuple(sorted(chosen.items()))


def write_chosen(page: Page) -> str:
    return ", ".join(map(" ".join, page.chosen)) or "nothing"
