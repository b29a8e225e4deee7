"""The commands that find out why a search failed."""

from searchlens.cli.arguments.options import (
    BASE_URL_HELP,
    PRICE_HELP,
    AddCommand,
    Parser,
    add_breakpoints,
    add_model,
    add_request_params,
    add_server_and_limits,
    repeatable,
)

CALL_HELP = "the call's id, as `searchlens show` lists it"


def add_commands(command: AddCommand) -> None:
    _why(command("why", "find the step where a run went wrong, and test a fix", on_run=True))
    _causes(command("causes", "count the causes of failure over many runs"))

    compare = command("compare", "show where two runs first differ", on_run=True)
    compare.add_argument("other", metavar="RUN", help="the run to compare it with")

    find = command("find", "search for text in a run's states, prompts and replies", on_run=True)
    find.add_argument("text", nargs="?", metavar="TEXT", help="the text; case does not matter")
    add_breakpoints(find, "list the steps that match this condition")

    _reask(command("reask", "send one call again, to see how its reply varies", on_run=True))

    thinking = command("thinking", "turn a reasoning model's thinking into a tree", on_run=True)
    thinking.add_argument(
        "call",
        nargs="?",
        metavar="CALL",
        help=f"{CALL_HELP} (not needed if only one call has thinking)",
    )

    stats = command("stats", "show a run's calls, tokens, cost and evaluator accuracy", on_run=True)
    stats.add_argument("--price", metavar="IN,OUT", help=PRICE_HELP)

    profile = command("profile", "show why an A* program written by a model is slow", on_run=True)
    profile.add_argument(
        "--node", metavar="NODE", help="the attempt whose program to profile (default: the last)"
    )
    repeatable(
        profile,
        "--set",
        "KEY=VALUE",
        "events=N is how many heap operations to record (default 2000); seconds=N, the time limit",
    )


def _why(parser: Parser) -> None:
    repeatable(parser, "--good", "NODE", "if there is no ground truth: a node you know is good")
    parser.add_argument(
        "--solution", metavar="JSON", help="if there is no ground truth: a solution that you know"
    )
    parser.add_argument(
        "--repeat",
        type=int,
        default=0,
        metavar="N",
        help="test the fix N more times, each time with new replies",
    )
    parser.add_argument(
        "--gold",
        metavar="TEXT",
        help="use this as the correct (gold) answer; '' restores the original",
    )
    _add_evidence(parser)
    fix = parser.add_mutually_exclusive_group()
    for flag, value, help in [
        ("--yes", True, "test the fix even if that calls a real model"),
        ("--no-fix", False, "only diagnose; do not test a fix"),
    ]:
        fix.add_argument(flag, dest="fix", action="store_const", const=value, help=help)


def _causes(parser: Parser) -> None:
    parser.add_argument("--task", default="", metavar="TASK", help="count only this task's runs")
    parser.add_argument(
        "--method", default="", metavar="NAME", help="count only this method's runs"
    )
    parser.add_argument("--branches", action="store_true", help="count branches too")
    parser.add_argument(
        "--sweep", default="", metavar="NAME", help="count only this experiment's runs"
    )
    _add_evidence(parser)


def _reask(parser: Parser) -> None:
    parser.add_argument("call", metavar="CALL", help=CALL_HELP)
    parser.add_argument(
        "--times", type=int, default=3, metavar="N", help="how many replies to get (default 3)"
    )
    parser.add_argument("--prompt", metavar="TEXT", help="send this instead of the recorded prompt")
    parser.add_argument("--model", metavar="SPEC", help="ask this model instead of the original")
    add_request_params(parser)
    parser.add_argument("--base-url", metavar="URL", help=BASE_URL_HELP)


def _add_evidence(parser: Parser) -> None:
    parser.add_argument(
        "--rollouts",
        type=int,
        default=0,
        metavar="N",
        help="find the faulty step with rollouts: finish the run up to N times from a step, and "
        "see where the success rate drops. 24 is a good choice",
    )
    parser.add_argument(
        "--judge", action="store_true", help="ask a model (the judge) which step is wrong"
    )
    add_model(parser, "the model for the rollouts and the judge (default: the run's own model)")
    parser.add_argument(
        "--estimate",
        action="store_true",
        help="estimate the calls and tokens for the rollouts and the judge, and call no model",
    )
    parser.add_argument("--price", metavar="IN,OUT", help=PRICE_HELP)
    add_server_and_limits(parser, without="max_steps")
