"""The command line's grammar. It imports nothing heavy, so that --help is instant."""

import argparse
from functools import partial

from searchlens import __version__
from searchlens.cli.arguments import debugging, experiments, managing, own_work, searching, teaching
from searchlens.cli.arguments.options import Parser, repeatable

GROUPS = {
    "Run a search": searching.add_commands,
    "Find out why it failed": debugging.add_commands,
    "Use your own programs and data": own_work.add_commands,
    "Run experiments": experiments.add_commands,
    "Teach and share": teaching.add_commands,
    "Manage runs": managing.add_commands,
}
INTRODUCTION = """\
Watch, pause, branch and replay LLM-guided search.

To open the app in your browser:  searchlens
To try a search in the terminal:  searchlens run game24 --method tot-bfs
To see a command's options:       searchlens COMMAND --help"""
DB_HELP = "the database file (default: SEARCHLENS_DB, or runs.db in your data folder)"
PLUGIN_HELP = "load a Python file that defines your own tasks or methods"


def build_parser() -> Parser:
    """The parser of every command. Its `command_groups` lists them as --help does."""
    parser = Parser(
        prog="searchlens",
        usage="searchlens [options] [COMMAND ...]",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _add_app_options(parser)
    commands = parser.add_subparsers(
        dest="command", metavar="COMMAND", prog=parser.prog, help=argparse.SUPPRESS
    )

    def add_command(heading: str, name: str, help: str, on_run: bool = False) -> Parser:
        command = commands.add_parser(name, description=help, allow_abbrev=False)
        parser.command_groups.setdefault(heading, {})[name] = command
        if on_run:
            command.add_argument("run", metavar="RUN", help="a run's id, or its first characters")
        _add_common_options(command)
        return command

    for heading, add_commands in GROUPS.items():
        add_commands(partial(add_command, heading))
    parser.description = "\n\n".join([INTRODUCTION, *_command_lists(parser)])
    return parser


def _command_lists(parser: Parser) -> list[str]:
    """argparse cannot put commands under headings by itself."""
    return [
        "\n".join([f"{heading}:", *(f"  {name:12}{x.description}" for name, x in group.items())])
        for heading, group in parser.command_groups.items()
    ]


def _add_app_options(parser: Parser) -> None:
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--db", metavar="PATH", help=DB_HELP)
    repeatable(parser, "--plugin", "FILE", PLUGIN_HELP)
    parser.add_argument(
        "--lessons",
        metavar="FOLDER",
        help="the folder that holds your own lessons (default: beside the database)",
    )
    app = parser.add_argument_group("options for the app")
    app.add_argument(
        "--port", type=int, metavar="N", help="the port (default: 8501, or the next free one)"
    )
    app.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: 127.0.0.1, which only this computer can reach)",
    )
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")
    app.add_argument(
        "--shared",
        action=argparse.BooleanOptionalAction,
        help="let others visit, without letting them change your runs or use your API key "
        "(default: on if other computers can reach --host)",
    )


def _add_common_options(command: Parser) -> None:
    common = command.add_argument_group("options of every command")
    common.add_argument("--db", metavar="PATH", default=argparse.SUPPRESS, help=DB_HELP)
    common.add_argument(
        "--plugin",
        dest="later_plugins",
        action="append",
        default=[],
        metavar="FILE",
        help=PLUGIN_HELP,
    )
    common.add_argument(
        "--json", action="store_true", help="print the result as one JSON value, and nothing else"
    )
