"""The `searchlens` command: exit status, output streams, and errors turned into messages."""

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from searchlens.cli.arguments import build_parser
from searchlens.cli.arguments.options import UsageError
from searchlens.cli.tables import printable

FAILURE, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    # What follows two dashes is a recorded program's own.
    as_json = "--json" in words[: [*words, "--"].index("--")]
    try:
        return _dispatch(words)
    except UsageError as error:
        return _fail(str(error), BAD_INPUT, as_json)
    except KeyboardInterrupt as stop:
        message = " ".join(["Stopped.", *getattr(stop, "__notes__", [])])
        return _fail(message, INTERRUPTED, as_json)
    except BrokenPipeError:
        # The reader, such as `head`, has gone; keep Python from complaining as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("SEARCHLENS_DEBUG"):
            raise
        message = f"Unexpected {type(error).__name__}: {error}. Set SEARCHLENS_DEBUG=1 for details."
        return _fail(message, FAILURE, as_json)


def _dispatch(words: list[str]) -> int:
    args = build_parser().parse_args(words)

    from engine.errors import BadInput, SearchLensError
    from engine.strict_json import dumps
    from searchlens.lessons.shelf import use_folder
    from searchlens.registry.plugins import load_installed, load_plugin

    as_json = getattr(args, "json", False)
    try:
        load_installed()
        for path in [*args.plugin, *getattr(args, "later_plugins", [])]:
            load_plugin(path)
        if args.lessons:
            use_folder(args.lessons)
        if args.command is None:
            from searchlens.cli.launcher import launch

            launch(args.db, args.host, args.port, not args.no_browser, args.shared)
            return 0
        from searchlens.cli.commands import COMMANDS

        perform, describe = COMMANDS[args.command]
        # A recorded program's output must not mix with the JSON.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            result = perform(args)
    except SearchLensError as error:
        status = BAD_INPUT if isinstance(error, BadInput) else FAILURE
        if error.run is None:
            return _fail(str(error), status, as_json)
        if as_json:
            print(dumps(error.run.summary() | {"error": str(error)}))
        kept = f"What was recorded is kept; continue with `searchlens resume {error.run.id}`."
        return _fail(f"{error} {kept}", status, as_json=False)
    print(dumps(result) if as_json else printable(describe(result)), flush=True)
    return FAILURE if args.command == "verify" and not result["identical"] else 0


def _fail(message: str, status: int, as_json: bool) -> int:
    print(printable(f"searchlens: {message}"), file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))
    return status
