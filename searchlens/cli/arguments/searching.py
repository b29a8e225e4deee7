"""The commands that run a search."""

from searchlens.cli.arguments.options import (
    TASK_HELP,
    AddCommand,
    Parser,
    add_breakpoints,
    add_ignore,
    add_problem,
    add_run_choices,
    add_run_controls,
    add_seed,
    repeatable,
)


def add_commands(command: AddCommand) -> None:
    listing = command("list", "list the tasks, methods, parts, lessons, tables or published logs")
    listing.add_argument(
        "what",
        choices=["tasks", "methods", "parts", "lessons", "tables", "published"],
        help="what to list",
    )
    _run(command("run", "run a search and record every step"))
    _resume(command("resume", "continue a paused or interrupted run", on_run=True))
    _branch(command("branch", "copy a run up to a step, change something, and go on", on_run=True))
    _generate(command("generate", "generate problems that have a solution"))
    _judge(command("judge", "check an answer with the task's grader"))


def _run(parser: Parser) -> None:
    add_problem(parser)
    parser.add_argument(
        "--method",
        required=True,
        metavar="NAME",
        help="the search method (see `searchlens list methods`), or a recipe's .toml file",
    )
    add_seed(parser)
    add_run_choices(parser)
    add_run_controls(parser)


def _resume(parser: Parser) -> None:
    repeatable(parser, "--reply", "CALL=TEXT", "with the model `you`: your reply to a waiting call")
    add_breakpoints(parser, "pause at the next step that matches this condition")
    add_ignore(parser)
    add_run_controls(parser)


def _branch(parser: Parser) -> None:
    parser.add_argument(
        "--at", type=int, metavar="STEP", help="the last step to copy from the original run"
    )
    for flag, metavar, help in [
        ("--value", "NODE=X", "set a node's value"),
        ("--prune", "NODE", "prune a node and everything below it"),
        ("--force", "NODE", "make the search select this node next"),
        ("--reply", "CALL=TEXT", "replace a call's reply (--at is not needed)"),
        ("--prompt", "CALL=TEXT", "replace a call's prompt (--at is not needed)"),
        ("--step", "NODE=TEXT", "rewrite a reasoning step, and continue from it"),
        ("--heuristic", "ID=FILE", "replace an evolved heuristic's code (--at is not needed)"),
        ("--program", "NODE=FILE", "replace a SearchBench attempt's code (--at is not needed)"),
        ("--belief", "TYPE=P", "Align While Search: set the probability of a type of place"),
        ("--hypothesis", "TEXT", "Align While Search: replace the hypotheses; repeat for each one"),
        ("--move", "THING=PLACE", "move an object that the agent has not seen yet"),
    ]:
        repeatable(parser, flag, metavar, help)
    parser.add_argument(
        "--check", default="", metavar="PLACE", help="make the agent check this place next"
    )
    parser.add_argument(
        "--fresh",
        action="store_true",
        help="after the copied steps, ask the model again instead of reusing recorded replies",
    )
    add_run_choices(parser)
    add_ignore(parser)
    add_run_controls(parser)


def _generate(parser: Parser) -> None:
    parser.add_argument(
        "task", metavar="TASK", help=f"{TASK_HELP}. Use searchbench for all of its problem types"
    )
    parser.add_argument(
        "--count",
        type=int,
        metavar="N",
        help="how many problems (default 1; for searchbench, as many as the published set has)",
    )
    add_seed(parser)
    repeatable(parser, "--set", "KEY=VALUE", "change a setting of the problem generator")


def _judge(parser: Parser) -> None:
    add_problem(parser)
    parser.add_argument(
        "--answer",
        required=True,
        metavar="JSON",
        help="the answer as a JSON list, like a run's `solution`; "
        "for SearchBench, it may also be a model's whole reply",
    )
    add_seed(parser, "the seed of the run that gave the answer (default 0)")
    repeatable(parser, "--set", "KEY=VALUE", "change a setting of the task")
