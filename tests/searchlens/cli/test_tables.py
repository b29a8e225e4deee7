import sys

import pytest

from searchlens.cli.tables import table

ID = "0123456789abcdef"
LONG = "a long reply " * 30


@pytest.fixture
def terminal(monkeypatch, capsys):
    def of_width(columns):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(columns))

    return of_width


def test_a_pipe_gets_one_whole_line_for_each_row(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    drawn = table([["id", "reply", "n"], [ID, LONG, 1], ["x", "two\nlines", ""], ["y", "", 3]])
    assert [line.split() for line in drawn.splitlines()] == [
        ["id", "reply", "n"],
        [ID, *LONG.split(), "1"],
        ["x", "two", "lines"],
        ["y", "3"],
    ]


def test_a_terminal_gets_text_wrapped_to_its_width(terminal):
    terminal(60)
    drawn = table([["id", "reply"], [ID, LONG]])
    assert max(map(len, drawn.splitlines())) <= 60
    assert ID in drawn and drawn.count("long") == 30


def test_a_narrow_terminal_splits_no_id(terminal):
    terminal(20)
    assert table([["id", "parent", "reply"], [ID, ID, LONG]]).count(ID) == 2


@pytest.mark.parametrize("on_terminal", [False, True])
def test_markup_and_control_codes_stay_text(terminal, on_terminal):
    if on_terminal:
        terminal(100)
    drawn = table([["[bold]name[/bold]", ""], ["[/red] :smile:", "\x1b[2J\r"]])
    assert "[bold]name[/bold]" in drawn and "[/red] :smile:" in drawn and "?[2J?" in drawn
    assert "\x1b" not in drawn


def test_columns_line_up_after_wide_characters_and_indents_are_kept():
    drawn = table([["二十四", "a"], ["  x", "b"]], has_header=False)
    assert drawn.splitlines() == ["二十四  a", "  x     b"]
