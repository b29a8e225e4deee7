"""The commands that make many runs, or repeat a paper's experiment."""

from searchlens.cli.arguments.options import (
    TASK_HELP,
    AddCommand,
    Parser,
    add_base_url,
    add_model,
    add_request_params,
    add_run_choices,
    add_run_controls,
    add_seed,
    add_server_and_limits,
    add_sweep_options,
    repeatable,
)

MODEL_HELP = "openai:NAME (a real model) or sim[:ACCURACY] (a simulated model)"


def add_commands(command: AddCommand) -> None:
    _sweep(command("sweep", "run every combination of the settings in a TOML file"))
    _table(command("table", "run a paper's table, and show your results beside the paper's"))
    _fetch(command("fetch", "download and import a log that a paper's authors published"))
    _evolve(command("evolve", "have a model write and improve heuristics as code (AutoHD)"))
    _agents(command("agents", "compare Align While Search with its ablations and ReAct"))
    _scoreboard(command("scoreboard", "run SearchBench problems, and show the success rates"))
    _fit(command("fit", "train the fitted evaluator on recorded runs, and test it"))


def _sweep(parser: Parser) -> None:
    parser.epilog = "Run the same command again to continue an interrupted sweep."
    parser.add_argument(
        "file", metavar="FILE.toml", help="the sweep's file; examples/sweep.toml is an example"
    )
    add_sweep_options(parser)
    add_base_url(parser)


def _table(parser: Parser) -> None:
    parser.add_argument(
        "table", metavar="NAME", help="a table's name (see `searchlens list tables`), or its file"
    )
    parser.add_argument("--model", metavar="SPEC", help=MODEL_HELP)
    parser.add_argument(
        "--larger-model", metavar="SPEC", help="the second model, if the table compares two"
    )
    add_request_params(parser)
    parser.add_argument("--instances", type=int, metavar="N", help="how many problems of each kind")
    parser.add_argument("--seeds", type=int, metavar="N", help="how many runs of each problem")
    repeatable(parser, "--set", "KEY=VALUE", "change a setting that the table does not fix")
    add_sweep_options(parser)
    add_server_and_limits(parser)


def _fetch(parser: Parser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="the log's name; see `searchlens list published`"
    )
    repeatable(parser, "--file", "FILE", "read your own copy of the log instead of downloading it")


def _evolve(parser: Parser) -> None:
    parser.epilog = (
        "The main settings, with their defaults: pool=4 generations=4 search=greedy budget=20 "
        "validation=10 test=30. --set also takes the problem generator's settings, such as "
        "blocks=5. `searchlens list methods` lists them all."
    )
    parser.add_argument("task", metavar="TASK", help=TASK_HELP)
    parser.add_argument(
        "--file",
        metavar="PATH",
        help="a file of problems, as `searchlens generate` prints them (default: generate them)",
    )
    add_seed(parser)
    add_run_choices(parser)
    add_run_controls(parser)


def _agents(parser: Parser) -> None:
    parser.add_argument(
        "task", metavar="TASK", nargs="?", default="household", help="the task (default household)"
    )
    parser.add_argument(
        "--episodes",
        type=int,
        default=200,
        metavar="N",
        help="how many episodes for each agent (default 200)",
    )
    add_seed(parser)
    parser.add_argument(
        "--recorded", action="store_true", help="compare the stored runs instead of making new ones"
    )
    add_model(parser, "exact (the task's own rules) or sim[:ACCURACY] (a simulated model)")
    repeatable(parser, "--set", "KEY=VALUE", "change a setting of the task or the method")


def _scoreboard(parser: Parser) -> None:
    parser.epilog = "Without --count or --file, it runs nothing and shows the stored runs' rates."
    parser.add_argument(
        "--count", type=int, metavar="N", help="first run this many problems of each type"
    )
    parser.add_argument(
        "--file",
        metavar="PATH",
        help="first run the problems in this file, in the published format (default: generate)",
    )
    repeatable(parser, "--method", "NAME", "one of SearchBench's five methods (default: all)")
    repeatable(parser, "--task", "TYPE", "one of its eleven problem types (default: all)")
    add_model(parser, MODEL_HELP)
    repeatable(parser, "--set", "KEY=VALUE", "change a setting of the methods, or the difficulty")
    add_seed(parser)
    add_server_and_limits(parser)


def _fit(parser: Parser) -> None:
    parser.add_argument("task", metavar="TASK", help=TASK_HELP)
    parser.add_argument(
        "--practice",
        type=int,
        default=0,
        metavar="N",
        help="first record this many practice runs to learn from",
    )
    add_seed(parser)
    add_model(parser, "the model for the practice runs")
    add_base_url(parser)
