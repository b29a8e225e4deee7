import json
import shutil
import subprocess
from xml.etree import ElementTree

import msgspec
import pytest

from engine.core.picture import Box, Picture
from engine.record.replay import fold
from engine.record.steps import Change
from tests.support import DATA, ROOT, plain
from viz.svg.drawing import to_svg


def test_pythons_fold_matches_the_shared_vectors():
    vectors = json.loads((DATA / "fold_vectors.json").read_text("utf-8"))["steps"]
    changes = [msgspec.convert(vector["change"], Change, strict=False) for vector in vectors]
    for at, vector in enumerate(vectors):
        tree = plain(list(fold(changes[: at + 1]).values()))
        for node, fields in zip(tree, vector["tree"], strict=True):
            assert {name: node[name] for name in fields} == fields


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_players_own_tests():
    result = subprocess.run(
        ["node", "--test", "tests/viz/player.test.js"], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


def test_text_in_a_drawing_stays_text():
    text = '</text><script>alert("&")</script>'
    svg = ElementTree.fromstring(to_svg(Picture(9, 9, [Box(0, 0, 9, 9, "card", text)])))
    assert [shape.text for shape in svg] == [None, text]
