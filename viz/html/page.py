"""The player and its data as one HTML file, which needs no server and may reach no network."""

import base64
import hashlib
from functools import cache
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote

from engine.strict_json import gzipped
from viz.assets import BUNDLE, SHEETS, TREE_LIBRARY, style_of

STYLE = "exported/exported.css"


@cache
def _scripts() -> tuple[str, str]:
    library = TREE_LIBRARY.read_text("utf-8").partition("//# sourceMappingURL")[0]
    return library, BUNDLE.read_text("utf-8")


def _document(title: str, sheets: list[str], body: str, scripts: tuple[str, ...] = ()) -> str:
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests) or "'none'"
    policy = f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:"
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>{style_of(*sheets)}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def replay_page(title: str, data: dict[str, Any]) -> str:
    """The data is compressed, which also keeps any reply from being read as markup."""
    packed = base64.b64encode(gzipped(data)).decode()
    library, player = _scripts()
    body = (
        "<main><noscript>This page needs JavaScript.</noscript></main>\n"
        f'<script type="application/gzip" id="runs">{packed}</script>\n'
        f'<script>{library}</script>\n<script type="module">{player}</script>'
    )
    return _document(title, [*SHEETS, "core/glossary.css", STYLE], body, (library, player))


class Card(NamedTuple):
    file: str
    # SVG of our own.
    picture: str
    title: str
    about: str


def index_page(title: str, sections: dict[str, list[Card]]) -> str:
    """`sections` is by heading, which may be empty."""

    def section(heading: str, cards: list[Card]) -> str:
        links = "".join(
            f'<a href="{escape(quote(file))}">{picture}<b>{escape(name)}</b>'
            f"<span>{escape(about)}</span></a>"
            for file, picture, name, about in cards
        )
        return (f"<h2>{escape(heading)}</h2>" if heading else "") + f"<div>{links}</div>"

    body = "".join(section(*each) for each in sections.items())
    return _document(title, [STYLE], f'<main class="site"><h1>{escape(title)}</h1>{body}</main>')
