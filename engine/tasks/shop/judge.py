"""Replays a shopping trip, and compares what was bought with the instruction."""

import re
from collections.abc import Mapping
from typing import Any

from engine.tasks.base import Check
from engine.tasks.shop.catalogue import label, terms
from engine.tasks.shop.reader import Wish
from engine.tasks.shop.site import Site, as_query

BACK = {"back to item": "item", "back to results": "results", "back to search": "search"}


def replay(answer: list[Any], wish: Wish, site: Site) -> Check:
    view, number, item = "search", 0, ""
    pages: list[list[str]] = []
    chosen: dict[str, str] = {}
    for position, step in enumerate(answer, 1):
        if not (said := re.fullmatch(r"\s*(search|click)\s*\[(.*)\]\s*", str(step).lower())):
            return Check.broken(f"Move {position} is neither search[words] nor click[link].")
        target = label(said[2])
        match view, said[1], target:
            case "search", "search", _ if target:
                view, pages, number = "results", site.results(as_query(target)), 0
            case "results", "click", "next page" if number + 1 < len(pages):
                number += 1
            case "results", "click", "previous page" if number:
                number -= 1
            case "results", "click", _ if target in pages[number]:
                view, item, chosen = "item", target, {}
            case "item", "click", "details" | "buy now":
                view = "details" if target == "details" else "receipt"
            case (
                ("details", "click", "back to item")
                | ("item", "click", "back to results")
                | ("item" | "results", "click", "back to search")
            ):
                view = BACK[target]
            case "item", "click", _ if choice := _choice(site, item, target, chosen):
                chosen |= choice
            case _:
                move = str(step)[:60]
                return Check.broken(f"Move {position}, {move}, is not possible on the {view} page.")
    fault = _fault(wish, site, item, chosen) if view == "receipt" else "Nothing was bought."
    return Check(True, not fault, len(answer), fault or "The purchase meets the instruction.")


def _choice(site: Site, item: str, target: str, chosen: Mapping[str, str]) -> dict[str, str]:
    for option, values in site.products[item].options.items():
        for value in values:
            if target in (value, f"{option} {value}") and chosen.get(option) != value:
                return {option: value}
    return {}


def _fault(wish: Wish, site: Site, item: str, chosen: Mapping[str, str]) -> str:
    product = site.products[item]
    described = terms(" ".join([item, *product.features]))
    for word in wish.words:
        if terms(word) - described:
            return f"{product.name} does not match '{word}'."
    for option, value in wish.options.items():
        if chosen.get(option) != value:
            return f"{product.name} was bought without {option} {value}."
    if not wish.affords(product):
        return f"{product.name} is too expensive, at {site.money(product.cents)}."
    return ""
