import pytest

from searchlens.cli import main
from searchlens.cli.arguments import build_parser
from searchlens.cli.commands import COMMANDS

GROUPS = build_parser().command_groups
PARSERS = {name: parser for group in GROUPS.values() for name, parser in group.items()}


def test_help_says_how_to_open_the_app_and_then_lists_each_command_under_a_heading(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    text = capsys.readouterr().out
    assert PARSERS.keys() == COMMANDS.keys()
    for heading, group in GROUPS.items():
        assert text.index("To open the app") < text.index(heading)
        lines = text.split(f"{heading}:\n")[1].split("\n\n")[0].splitlines()
        assert [line.split()[0] for line in lines] == list(group)
        assert max(map(len, lines)) <= 80


def test_every_argument_has_help():
    for name, parser in PARSERS.items():
        assert parser.format_help().startswith(f"usage: searchlens {name}")
        assert [action.dest for action in parser._actions if not action.help] == []
