"""The parser class, and the options that several commands take."""

import argparse
from typing import Any, NoReturn, Protocol

LIMITS = {
    "max_steps": "stop a run after this many steps (default 100000)",
    "max_calls": "stop after this many model calls (default 3000)",
    "max_tokens": "stop after this many tokens (default 2000000)",
    "concurrency": "how many model calls may be sent at the same time (default 16)",
    "timeout": "how many seconds to wait for one reply (default 600)",
    "retries": "how often to retry after an HTTP 429 or 5xx, or a lost connection (default 3)",
}
BASE_URL_HELP = "the address of an OpenAI-compatible server, such as http://localhost:11434/v1"
PRICE_HELP = "the price of a million prompt tokens and of a million reply tokens, such as 0.15,0.60"
TASK_HELP = "the task's name; see `searchlens list tasks`"


class UsageError(Exception):
    pass


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # By heading, then by name.
        self.command_groups: dict[str, dict[str, Parser]] = {}

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


class AddCommand(Protocol):
    """Adds a command under the caller's heading. With `on_run`, its first argument is a run."""

    def __call__(self, name: str, help: str, on_run: bool = False) -> Parser: ...


def pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise argparse.ArgumentTypeError(f"'{text[:40]}' is not of the form KEY=VALUE")
    return key.strip(), value


def repeatable(parser: Parser, flag: str, metavar: str, help: str) -> None:
    kind = pair if "=" in metavar and not metavar.startswith("[") else str
    parser.add_argument(flag, action="append", default=[], type=kind, metavar=metavar, help=help)


def add_problem(parser: Parser) -> None:
    parser.add_argument("task", metavar="TASK", help=TASK_HELP)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--input", metavar="TEXT", help="the problem to solve (default: the task's example)"
    )
    source.add_argument("--file", metavar="PATH", help="read the problem from this file")


def add_seed(parser: Parser, help: str = "the random seed (default 0)") -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help=help)


def add_request_params(parser: Parser) -> None:
    parser.add_argument(
        "--param",
        dest="params",
        action="append",
        default=[],
        type=pair,
        metavar="[ROLE.]KEY=VALUE",
        help="send this parameter with each request, such as reasoning_effort=low; "
        "the value is read as JSON if it is valid JSON, and otherwise as text",
    )
    parser.add_argument("--system", metavar="TEXT", help="send this system prompt")


def add_model(parser: Parser, help: str) -> None:
    repeatable(parser, "--model", "[ROLE=]SPEC", help)
    add_request_params(parser)


def add_run_choices(parser: Parser) -> None:
    add_model(
        parser,
        "who answers: openai:NAME (a real model), sim[:ACCURACY] (a simulated model), exact (the "
        "task's own rules) or you (you type the replies); for a recorded program, just NAME. "
        "ROLE= sets it for one role, such as policy or evaluator",
    )
    repeatable(parser, "--set", "KEY=VALUE", "change a setting of the task or the method")
    parser.add_argument("--name", default="", help="a name to show in the list of runs")


def add_base_url(parser: Parser) -> None:
    repeatable(parser, "--base-url", "[ROLE=]URL", BASE_URL_HELP)


def add_server_and_limits(parser: Parser, without: str = "") -> None:
    add_base_url(parser)
    for name, help in LIMITS.items():
        if name != without:
            parser.add_argument("--" + name.replace("_", "-"), metavar="N", help=help)


def add_run_controls(parser: Parser) -> None:
    parser.add_argument("--pause-at", type=int, metavar="STEP", help="pause after this step")
    add_server_and_limits(parser)


def add_sweep_options(parser: Parser) -> None:
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="how many runs to make at the same time "
        "(default: one for each core; with real models, the concurrency)",
    )
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="make the runs on the Dask cluster with this scheduler"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE.csv", help="write a CSV file with one row for each run"
    )
    parser.add_argument(
        "--estimate", action="store_true", help="estimate the calls and tokens, and run nothing"
    )


def add_breakpoints(parser: Parser, help: str) -> None:
    forms = "phase=prune, depth=3, value=0..0.5, text=WORDS, unparsed or wrong-turn"
    parser.add_argument(
        "--break",
        dest="breakpoints",
        action="append",
        default=[],
        metavar="WHEN",
        help=f"{help}: {forms}",
    )


def add_ignore(parser: Parser) -> None:
    repeatable(
        parser,
        "--ignore",
        "PATTERN",
        "for a recorded program: a regular expression for text that differs in its requests each "
        "time it runs, such as a timestamp; that text is ignored when requests are matched",
    )
