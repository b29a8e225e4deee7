"""A lesson's Markdown as HTML. Raw HTML stays text, and there are no images to fetch."""

import html
import re
from functools import cache
from typing import Any


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("image")


def paragraphs(text: str) -> str:
    return str(_markdown().render(text))


def phrase(text: str) -> str:
    return str(_markdown().renderInline(text))


def plain(text: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", paragraphs(text))).split())
