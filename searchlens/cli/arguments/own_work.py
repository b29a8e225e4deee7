"""The commands for the user's own programs, logs and data sets."""

import argparse

from searchlens.cli.arguments.options import (
    AddCommand,
    Parser,
    add_breakpoints,
    add_ignore,
    add_run_choices,
    add_server_and_limits,
    add_sweep_options,
    repeatable,
)


def add_commands(command: AddCommand) -> None:
    _record(command("record", "run your program unchanged, and record its model calls"))

    roles = command("roles", "show or correct how a recorded program's calls are read", on_run=True)
    repeatable(
        roles,
        "--set",
        "GROUP=ROLE",
        "how to read a group of calls: lines (each line of a reply is a node), replies (each reply "
        "is a node), values (the replies score nodes), ignored, or auto",
    )

    load = command("import", "import another program's search log, or an exported run")
    load.add_argument("file", metavar="FILE", help="the file; its format is detected automatically")
    _add_known_task(load, "log")
    load.add_argument("--model", metavar="NAME", help="the name of the model that the log used")

    _eval(command("eval", "measure methods' accuracy on your data set of questions"))


def _add_known_task(parser: Parser, source: str) -> None:
    parser.add_argument(
        "--task",
        metavar="TASK",
        help=f"the built-in task that the {source} solves, if any; this gives ground truth",
    )
    parser.add_argument("--input", metavar="TEXT", help="with --task: the problem that it solves")


def _record(parser: Parser) -> None:
    parser.usage = "searchlens record [options] -- COMMAND…"
    parser.epilog = "If the program takes its server's URL as an argument, write {base_url} there."
    repeatable(
        parser,
        "--base-url",
        "[anthropic=]URL",
        "the server that the program's calls are passed on to "
        "(default: OPENAI_BASE_URL or OpenAI's API; ANTHROPIC_BASE_URL or Anthropic's API)",
    )
    outcome = parser.add_mutually_exclusive_group()
    outcome.add_argument(
        "--expect", metavar="TEXT", help="count the run as solved if the program prints this"
    )
    outcome.add_argument(
        "--check",
        metavar="COMMAND",
        help="count the run as solved if this command succeeds when given the program's output",
    )
    _add_known_task(parser, "program")
    parser.add_argument("--name", default="", help="a name to show in the list of runs")
    parser.add_argument(
        "--pause-at", type=int, metavar="STEP", help="pause the program after this step"
    )
    add_breakpoints(parser, "pause the program at a step that matches this condition")
    add_ignore(parser)
    for name in ("calls", "tokens"):
        parser.add_argument(
            f"--max-{name}", metavar="N", help=f"stop after this many {name} (default: no limit)"
        )
    parser.add_argument(
        "program",
        nargs=argparse.REMAINDER,
        metavar="COMMAND",
        help="the command that starts your program, after two dashes",
    )


def _eval(parser: Parser) -> None:
    parser.epilog = (
        "Run the same command again to continue an interrupted evaluation. If the data set's "
        "fields have unusual names, use --set question=NAME, and the same for answer, choices, "
        "context and id. --set grader= takes auto, math, choice, yes-no, text or none."
    )
    parser.add_argument(
        "file", metavar="FILE", help="the data set, as JSON Lines, JSON, CSV or Parquet"
    )
    parser.add_argument(
        "--method",
        action="extend",
        nargs="+",
        required=True,
        metavar="NAME",
        help="one or more methods, or recipes' .toml files",
    )
    parser.add_argument("--limit", type=int, metavar="N", help="use only the first N problems")
    parser.add_argument(
        "--seeds",
        type=int,
        default=1,
        metavar="N",
        help="how many times to run each problem, each with a different seed (default 1)",
    )
    add_run_choices(parser)
    add_sweep_options(parser)
    add_server_and_limits(parser)
