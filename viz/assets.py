"""Where the player's files are. All are served locally: the app makes no outside request."""

from importlib.util import find_spec
from pathlib import Path


def _package_folder(name: str) -> Path:
    # Found, not imported: pyvis would load IPython and networkx just to tell us a path.
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


PLAYER = Path(__file__).parent / "player"
# `npm run build` makes it from viz/player. Its fifty modules would be fifty requests, and
# browsers load no modules from a file.
BUNDLE = Path(__file__).parent / "html" / "player.min.js"
TREE_LIBRARY = _package_folder("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js"
SHEETS = (
    "player.css",
    "core/line_chart.css",
    "beliefs/beliefs.css",
    "controls/controls.css",
    "compare/comparison.css",
    "lessons/lesson.css",
    "practice/practice.css",
)


def style_of(*sheets: str) -> str:
    return "".join((PLAYER / sheet).read_text("utf-8") for sheet in sheets)
