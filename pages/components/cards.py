"""A grid of cards, each one click from what it shows."""

from html import escape

from pages.components.markup import chip


def card(pick: str, title: str, about: str, picture: str = "", label: str = "") -> str:
    """`picture` is SVG of our own. A label that says simulated stands out."""
    mark = chip(label, "warn" if "SIMULATED" in label else "") if label else ""
    return (
        f'<button class="pick-card" data-pick="{escape(pick)}">{picture}'
        f"<b>{escape(title)}</b><span>{escape(about)}</span>{mark}</button>"
    )


def section(title: str, cards: list[str]) -> str:
    return f'<h4 class="label">{escape(title)}</h4><div class="cards">{"".join(cards)}</div>'
