"""The commands that list, show, verify and delete stored runs."""

from searchlens.cli.arguments.options import AddCommand, add_ignore


def add_commands(command: AddCommand) -> None:
    command("runs", "list all runs")

    show = command("show", "show a run's tree and model calls", on_run=True)
    show.add_argument(
        "--at", type=int, metavar="STEP", help="show the run as it was after this step"
    )

    add_ignore(command("verify", "check that a run's recorded replies reproduce it", on_run=True))

    delete = command("delete", "delete runs permanently; their branches and lessons still open")
    delete.add_argument(
        "runs", nargs="+", metavar="RUN", help="a run's id, or its first characters"
    )
