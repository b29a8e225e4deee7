"""The player and its data as one HTML file, which needs no server and may reach no network."""

import base64
import hashlib
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from engine.strict_json import gzipped
from viz.assets import LIBRARIES, PLAYER

# `npm run build` makes it from viz/player, as browsers load no modules from a file.
BUNDLE = Path(__file__).with_name("player.min.js")


@cache
def _scripts() -> tuple[str, str]:
    library = LIBRARIES["vis-network.js"].read_text("utf-8").partition("//# sourceMappingURL")[0]
    return library, BUNDLE.read_text("utf-8")


def _document(title: str, sheets: list[str], body: str, scripts: tuple[str, ...] = ()) -> str:
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests) or "'none'"
    policy = f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:"
    style = "".join((PLAYER / sheet).read_text("utf-8") for sheet in sheets)
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def replay_page(title: str, data: dict[str, Any]) -> str:
    """The data is compressed, which also keeps any reply from being read as markup."""
    packed = base64.b64encode(gzipped(data)).decode()
    library, player = _scripts()
    body = (
        "<noscript>This replay needs JavaScript.</noscript>\n"
        f'<script type="application/gzip" id="runs">{packed}</script>\n'
        f'<script>{library}</script>\n<script type="module">{player}</script>'
    )
    sheets = [
        "player.css",
        "core/line_chart.css",
        "beliefs/beliefs.css",
        "controls/controls.css",
        "standalone.css",
    ]
    return _document(title, sheets, body, (library, player))


def index_page(cards: list[tuple[str, str, str, str]]) -> str:
    """Each card is a file's name, an SVG picture, a title and a line about the run."""
    links = "".join(
        f'<a href="{escape(file)}">{picture}<b>{escape(title)}</b><span>{escape(about)}</span></a>'
        for file, picture, title, about in cards
    )
    body = f'<main class="site"><h1>Recorded searches</h1><nav>{links}</nav></main>'
    return _document("Recorded searches", ["standalone.css"], body)
