"""The commands for teaching with runs, and for sharing them."""

from searchlens.cli.arguments.options import AddCommand, Parser


def add_commands(command: AddCommand) -> None:
    _lesson(command("lesson", "record a lesson's runs, or check a lesson that you wrote"))
    _course(command("course", "save lessons as a static site that needs no server"))
    command("deviations", "list the steps where a run differs from textbook search", on_run=True)
    _bookmark(command("bookmark", "add a caption to a step, or list a run's captions", on_run=True))
    _export(command("export", "save a run as a web page, a figure, a table or JSON", on_run=True))

    visitors = command("visitors", "count or delete the runs of a shared server's visitors")
    visitors.add_argument("--delete", action="store_true", help="delete the visitors' runs")


def _lesson(parser: Parser) -> None:
    parser.add_argument(
        "lesson",
        metavar="NAME",
        help="a lesson's name (see `searchlens list lessons`), or a lesson's file",
    )
    parser.add_argument(
        "--dial",
        metavar="VALUE",
        help="the position of the lesson's dial, which is the one setting that the lesson varies "
        "(default: its starting position)",
    )
    parser.add_argument(
        "--seed", type=int, metavar="N", help="the random seed (default: the lesson's own)"
    )
    parser.add_argument(
        "--seeds",
        type=int,
        default=0,
        metavar="N",
        help="also try N seeds, and count how often the lesson's effect appears",
    )


def _course(parser: Parser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="LESSON", help="lessons' names or files (default: all)"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="FOLDER", help="the folder to write the pages to"
    )
    parser.add_argument(
        "--seeds",
        type=int,
        metavar="N",
        help="how many seeds the charts count (default: each lesson's own number, usually 40)",
    )


def _bookmark(parser: Parser) -> None:
    parser.add_argument("--at", type=int, metavar="STEP", help="the step to bookmark")
    parser.add_argument(
        "--caption",
        metavar="TEXT",
        help="the text to show at that step in the run's tour; '' removes the bookmark",
    )
    parser.add_argument("--node", metavar="NODE", help="the node to select at that step")


def _export(parser: Parser) -> None:
    parser.add_argument(
        "more", nargs="*", metavar="RUN", help="more runs to put in the same .html file or folder"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="where to write. The ending chooses the format: .html, .svg, .dot, .csv, .json, "
        ".trace.json or .trace.yaml (for Posthoc), or FOLDER/ (a static site)",
    )
    parser.add_argument(
        "--at", type=int, metavar="STEP", help="export the run as it was after this step"
    )
    parser.add_argument(
        "--table",
        choices=["nodes", "calls"],
        default="nodes",
        help="which table to write to a .csv file (default nodes)",
    )
    parser.add_argument(
        "--anonymous", action="store_true", help="leave out what could identify you, for review"
    )
    for part, about in {
        "prompts": "the prompts",
        "branches": "the branches",
        "deviations": "the notes on where the search departs from the textbook",
    }.items():
        parser.add_argument(
            f"--no-{part}", dest=part, action="store_false", help=f"leave out {about}"
        )
