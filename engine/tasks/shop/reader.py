"""Reads the shop's input: an instruction and, on further lines, the user's own catalogue."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from engine.errors import BadInput, unknown
from engine.tasks.shop.catalogue import (
    AMOUNT,
    BUILT_IN,
    CURRENCY,
    SIGNS,
    Product,
    cents,
    label,
    read_catalogue,
    terms,
)
from engine.text import tidy

MAX_CHARACTERS, MAX_INSTRUCTION = 200_000, 300
EXAMPLE = "waterproof hiking boots, colour brown, size 42, under $90"
HINT = f"Write an instruction such as '{EXAMPLE}'."
LIMIT = (
    r"(?:(?P<included>\b(?:at most|up to|no more than|maximum|max|budget)|<=|≤)"
    r"|\b(?:under|below|(?:less|lower|cheaper) than)|<)"
    rf"[ :]*{CURRENCY}? ?{AMOUNT}(?!\d) ?{CURRENCY}?"
)
FILLER = re.compile(
    r"i|i'm|i'd|am|me|my|want|need|would|like|looking|find|buy|get|please|a|an|the|some|pair|of|"
    r"for|in|with|and|to|that|which|is|are|has|have|price|priced|costs?|costing"
)


class Wish(NamedTuple):
    words: tuple[str, ...]  # each must be in the product's name or features
    options: dict[str, str]
    limit: int | None = None  # in cents
    limit_included: bool = False

    def affords(self, product: Product) -> bool:
        return self.limit is None or product.cents < self.limit + self.limit_included


class Order(NamedTuple):
    wish: Wish
    products: dict[str, Product]
    currency: str


def read_input(text: str) -> Order:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The input is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    instruction, _, table = tidy(text).strip().partition("\n")
    if len(instruction) > MAX_INSTRUCTION:
        raise BadInput(f"The instruction is over the limit of {MAX_INSTRUCTION} characters. {HINT}")
    if {"name", "price"} <= set(label(instruction).split()):
        raise BadInput(
            f"The first line must be the instruction, and the catalogue must follow it. {HINT}"
        )
    products = read_catalogue(table.lstrip("\n") or BUILT_IN)
    sign = re.search(f"[{SIGNS}]", table + instruction) if table else None
    return Order(
        _read_wish(instruction, list(products.values())), products, sign[0] if sign else "$"
    )


def _read_wish(instruction: str, products: list[Product]) -> Wish:
    text = " ".join(instruction.lower().split())
    limit = re.search(LIMIT, text)
    described = terms(" ".join(" ".join([p.name, *p.features]) for p in products))
    rest = label(text.replace(limit[0], " ") if limit else text)
    options, rest = _take_options(rest, products, described)
    words = tuple(dict.fromkeys(word for word in rest.split() if not FILLER.fullmatch(word)))
    for word in words:
        if not terms(word) <= described:
            close = get_close_matches(word, sorted(described), n=1)
            raise BadInput(
                f"No product has '{word[:40]}' in its name or features. "
                + (f"Did you mean '{close[0]}'? " if close else "")
                + f"Use the catalogue's words, as in '{products[0].name.lower()}', or add a "
                "catalogue of your own below the instruction."
            )
    if not words:
        raise BadInput(f"The instruction names no product. {HINT}")
    if limit:
        return Wish(words, options, cents(limit[2], limit[3]), bool(limit["included"]))
    return Wish(words, options)


def _take_options(
    text: str, products: list[Product], described: frozenset[str]
) -> tuple[dict[str, str], str]:
    """The options that the text asks for, and the text without them."""
    offered: dict[str, set[str]] = {}
    for product in products:
        for option, values in product.options.items():
            offered.setdefault(option, set()).update(values)
    pairs = [(option, value) for option in offered for value in sorted(offered[option])]
    pairs.sort(key=lambda pair: -len(pair[1]))  # "dark brown" before "brown"
    text, chosen = f" {text} ", dict[str, str]()
    for form in ("{option} {value}", "{option} is {value}", "{value} {option}", "{value}"):
        for option, value in pairs:
            phrase = f" {form.format(option=option, value=value)} "
            # A bare value that also describes a product, as "orange" might, is not an option.
            bare = form == "{value}"
            if phrase not in text or (
                bare and (terms(value) <= described or FILLER.fullmatch(value))
            ):
                continue
            if chosen.setdefault(option, value) != value:
                raise BadInput(f"The instruction asks for more than one {option}. Keep one.")
            text = text.replace(phrase, " ")
    for option in offered:
        if not terms(option) <= described and f" {option} " in text:
            value = text.partition(f" {option} ")[2].partition(" ")[0]
            raise unknown(option, value, sorted(offered[option])[:40])
    return {option: chosen[option] for option in offered if option in chosen}, text
