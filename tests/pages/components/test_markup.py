from xml.etree import ElementTree

import pytest

import searchlens

pytestmark = pytest.mark.browser


def test_a_chart_downloads_as_svg(app, tmp_path):
    (file := tmp_path / "s.toml").write_text(
        'tasks = "game24"\nmethods = ["cot", "tot-bfs"]\nmodels = "sim:1.0"\nseeds = 2'
    )
    searchlens.sweep(file, workers=1)
    app.page.goto(f"{app.url}/experiments")
    with app.page.expect_download() as download:
        app.page.locator(".modebar-btn").click()
    assert download.value.suggested_filename == "searchlens-success-against-calls.svg"
    picture = ElementTree.parse(download.value.path()).getroot()
    assert picture.tag.endswith("}svg") and "calls" in "".join(picture.itertext()).lower()
