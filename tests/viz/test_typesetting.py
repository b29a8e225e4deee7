import json
import time

import pytest

from viz.html.typesetting import typeset


def outline(text):
    """Formulas and code become <math>, <block> and <pre>."""
    return "".join(
        piece if isinstance(piece, str) else f"<{piece[1].get('display', piece[0])}>"
        for piece in typeset(text)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"So $x^2$, $ y = 1 $ and \(\frac{1}{2}\).", "So <math>, <math> and <math>."),
        ("Thus\n\\[\na = b\n\\]\nand $$c$$", "Thus<block>and <block>"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "<block>"),
        (r"It costs $5, so $x = \$5$ and \$6.", "It costs $5, so <math> and $6."),
        ("Run\n```python\nprint('$x$')\n```\nand `$y$`", "Run<pre>and `$y$`"),
        (r"Answer: \left( 3, \frac{\pi}{2} \right)", "Answer: <math>"),
        (r"Answer: \$32,\!348", "Answer: <math>"),
        (r"Took “Answer: 2\sqrt{5}”, not “x^2”.", "Took “Answer: <math>”, not “<math>”."),
        (r"Kept “So $\frac{1}{…” and “$y$”.", "Kept “So …” and “<math>”."),
    ],
)
def test_formulas_are_found(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "She has $5 and $6.",
        "From $5-$6, or $ 5 and $ 6.",
        "Kept “She pays $5 for the…”.",
        "Answer: the caret ^ is used",
        "**bold** <b>x</b>",
        r"$\frac{1}$ and $\unknown{x}$ and $x^$",
        r"$\def\a{xx}\a$ $\newcommand{\b}{xx}\b$",
        "$" + "{" * 60 + "x" + "}" * 60 + "$",
        "$" + "x+" * 1500 + "x$",
        r"$\text{&#xD800;}$",
    ],
)
def test_prices_and_failed_formulas_stay_text(text):
    assert outline(text) == text


def test_links_styles_and_large_sizes_are_dropped():
    formula = r"$\href{javascript:a}{x}\style{top:0}{y}\color{red}\hspace{999em}\text{<img>}$"
    [tree] = typeset(formula)
    written = json.dumps(tree)
    assert '["mtext", {}, "<img>"]' in written
    assert not [word for word in ("javascript", "top:0", "red", "999") if word in written]


@pytest.mark.parametrize("unit", ["\\(", "$ ", "“x", "\\[ ", " ", "\n ", "\\begin{align}"])
def test_unclosed_delimiters_take_little_time(unit):
    text, started = (unit * 10_000)[:10_000], time.process_time()
    assert "".join(typeset(text)) == text
    assert time.process_time() - started < 3
