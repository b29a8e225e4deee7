import pytest

import searchlens
from searchlens.lessons.opening import open_lesson
from searchlens.lessons.outline import course_outline, draw
from searchlens.lessons.shelf import folder_of, shelf
from searchlens.location import open_database

OWN = """---
task: game24
summary: One <b>plain</b> sentence.
runs: [{method: io}]
---
# Mine <script>
"""


def test_each_built_in_card_has_a_sentence_a_time_and_todays_picture():
    database = open_database()
    outline = course_outline(database, shelf(database).lessons)
    assert [len(cards) for cards in outline.values()] == [4, 4, 4]
    assert all(heading.endswith(" minutes") for heading in outline)
    for card in (card for cards in outline.values() for card in cards):
        open_lesson(database, card.lesson)
        assert card.about == card.lesson.head.summary
        stale = "Draw them again: python -m searchlens.lessons"
        assert card.picture.strip() == draw(database, card.lesson), stale


def test_the_command_exports_a_teachers_file_whose_words_stay_text(cli, tmp_path):
    (file := tmp_path / "index.md").write_text(OWN)
    code, told = cli("course", str(file), str(file), "-o", str(site := tmp_path / "a" / "site"))[:2]
    assert (code, told) == (0, {"path": str(site / "index.html")})
    assert sorted(path.name for path in site.iterdir()) == ["index.html", "lesson-index.html"]
    index = (site / "index.html").read_text()
    assert "1. Mine &lt;script&gt;" in index and "&lt;b&gt;plain" in index and "<svg" in index


def test_bad_input_is_refused_before_anything_is_written(tmp_path):
    site = tmp_path / "site"
    with pytest.raises(searchlens.BadInput, match="overestimate"):
        searchlens.export_course(site, ["overestimat"])
    with pytest.raises(searchlens.BadInput, match="Name a folder"):
        searchlens.export_course(tmp_path / "course.html")
    (folder := folder_of(open_database())).mkdir()
    (folder / "broken.md").write_text("# No runs")
    with pytest.raises(searchlens.BadInput, match=r"broken\.md"):
        searchlens.export_course(site)
    assert not site.exists()
