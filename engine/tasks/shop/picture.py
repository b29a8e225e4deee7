"""A page of the shop as a little browser window. It shows all that the page's text says."""

import textwrap
from collections.abc import Iterable

from engine.core.picture import STACK_WIDTH, Box, Caption, Note, Picture, Shape
from engine.tasks.shop.site import Page, Site, write_chosen

LEFT, RIGHT, GAP, BUTTON = 7, STACK_WIDTH - 7, 4, 18
LETTER, BOLD_LETTER = 5.6, 7
FOOTER = {
    "back to search": "‹ search",
    "back to results": "‹ results",
    "back to item": "‹ item",
    "previous page": "‹ previous",
    "next page": "next ›",
    "details": "details",
    "buy now": "buy now",
}


class Window:
    """Lays rows out from the top down."""

    def __init__(self, address: str) -> None:
        bar = _note(LEFT + 30, 5, RIGHT - LEFT - 30, address, "card")
        dots = [Box(LEFT + 1 + 9 * i, 13, 6, 6, "wall") for i in range(3)]
        self.shapes: list[Shape] = [
            *dots,
            bar,
            Box(1, bar.height + 9, STACK_WIDTH - 2, 0.5, "card"),
        ]
        self.y = bar.height + 15

    def line(self, text: str, fill: str, price: str = "") -> None:
        tag = max(52, BOLD_LETTER * len(price) + 10) if price else -GAP
        self.shapes.append(note := _note(LEFT, self.y, RIGHT - LEFT - tag - GAP, text, fill))
        if price:
            self.shapes.append(Note(RIGHT - tag, self.y, tag, [price], "card"))
        self.y += note.height + GAP

    def buttons(self, buttons: Iterable[tuple[str, str]], heading: str = "") -> None:
        x = start = float(LEFT)
        if heading:
            heading = textwrap.shorten(heading, 20, placeholder="…")
            x = start = LEFT + max(48, BOLD_LETTER * len(heading) + GAP)
            self.shapes.append(Caption((LEFT + x) / 2, self.y + BUTTON / 2, heading))
        for text, fill in buttons:
            width = min(RIGHT - start, max(26, BOLD_LETTER * len(text) + 4))
            if x + width > RIGHT:
                x, self.y = start, self.y + BUTTON + GAP
            self.shapes.append(Box(x, self.y, width, BUTTON, fill, text))
            x += width + GAP
        self.y += BUTTON + GAP

    def picture(self) -> Picture:
        # Four rules, because a box this tall has corners too round for a window.
        width, bottom = STACK_WIDTH - 2, self.y + 2
        edges = [Box(1, y, width, 0.1, "card") for y in (1, bottom)]
        edges += [Box(x, 1, 0.1, bottom - 1, "card") for x in (1, width + 1)]
        return Picture(STACK_WIDTH, self.y + 4, [*edges, *self.shapes])


def _note(x: float, y: float, width: float, text: str, fill: str) -> Note:
    return Note(x, y, width, textwrap.wrap(text, int((width - 12) / LETTER)) or [""], fill)


def browser(page: Page, site: Site) -> Picture:
    if page.view == "search":
        window = Window("Search page")
        window.line("Search for a product…", "plain")
        window.buttons([("search", "accent")])
        return window.picture()
    where = f"{page.query} · p.\xa0{page.number}/{len(site.results(page.query))}"
    window = Window("Bought" if page.view == "bought" else where)
    for item in (items := site.listed(page) if page.view == "results" else [page.item]):
        product = site.products[item]
        window.line(product.name, "tint", site.money(product.cents))
    if not items:
        window.line("Nothing found", "plain")
    elif page.view == "item":
        for option, values in product.options.items():
            fills = ["blue" if (option, value) in page.chosen else "card" for value in values]
            window.buttons(zip(values, fills, strict=True), option)
    elif page.view != "results":
        if page.view == "details":
            window.line(f"Features: {', '.join(product.features) or 'none'}", "plain")
        window.line(f"Chosen: {write_chosen(page)}", "plain")
    links = site.links(page)
    shown = [
        (text, "accent" if link == "buy now" else "wall")
        for link, text in FOOTER.items()
        if link in links
    ]
    if shown:
        window.buttons(shown)
    return window.picture()
