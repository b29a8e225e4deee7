"""What each command does: a call to the Python API, and a way to word its result."""

import json
import re
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks import find_task
from engine.text import count, read_file
from searchlens.api import (
    debugging,
    handle,
    lessons,
    published,
    recording,
    searchbench,
    searches,
    sweeps,
)
from searchlens.api.exporting import export
from searchlens.cli import debugging_output, lessons_output, output, searchbench_output
from searchlens.cli.arguments.options import LIMITS
from searchlens.cli.sweeps_output import (
    comparison_words,
    evaluation_words,
    results_words,
    tables_words,
)
from searchlens.config import sharing
from searchlens.location import open_database
from searchlens.registry import catalogue
from searchlens.sweeps.estimate import estimate_words
from searchlens.sweeps.tables.shelf import list_tables


def _per_role(values: list[str]) -> dict[str, str]:
    matches = (re.fullmatch(r"(?:(\w+)=)?(.*)", value, re.DOTALL) for value in values)
    return {match[1] or "default": match[2] for match in matches if match}


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _params(args: Namespace) -> dict[str, Any]:
    system = {} if args.system is None else {"system": args.system}
    return system | {key: _value(value) for key, value in args.params}


def _models(args: Namespace) -> dict[str, Any]:
    return {"model": _per_role(args.model), "params": _params(args)}


def _working(args: Namespace) -> dict[str, Any]:
    shared = {name: getattr(args, name) for name in ("db", "pause_at", *LIMITS)}
    return shared | {"base_url": _per_role(args.base_url)}


def _choices(args: Namespace) -> dict[str, Any]:
    return _models(args) | {"settings": dict(args.set), "name": args.name}


def _run(args: Namespace) -> Any:
    fixed = {"file": args.file, "method": args.method, "seed": args.seed}
    return searches.run(
        args.task, args.input, **fixed, **_choices(args), **_working(args)
    ).summary()


def _evolve(args: Namespace) -> Any:
    fixed = {"file": args.file, "seed": args.seed}
    return searches.evolve(args.task, **fixed, **_choices(args), **_working(args)).summary()


def _branch(args: Namespace) -> Any:
    return searches.branch(
        args.run,
        args.at,
        values=dict(args.value),
        prune=args.prune,
        force=args.force,
        replies=dict(args.reply),
        prompts=dict(args.prompt),
        steps=dict(args.step),
        heuristics={name: read_file(path) for name, path in args.heuristic},
        programs={node: read_file(path) for node, path in args.program},
        belief=dict(args.belief),
        hypotheses=args.hypothesis or None,
        check=args.check,
        move=dict(args.move),
        fresh=args.fresh,
        ignore=args.ignore,
        **_choices(args),
        **_working(args),
    ).summary()


def _judge(args: Namespace) -> Any:
    try:
        answer = json.loads(args.answer)
    except (ValueError, RecursionError):
        if Offer.SEARCHBENCH not in find_task(args.task).offers:
            raise BadInput(
                '--answer is not JSON. Give a list with double quotes, such as ["F2", "U"].'
            ) from None
        answer = args.answer
    answer = answer if isinstance(answer, list | str) else args.answer
    instance = {"file": args.file, "settings": dict(args.set), "seed": args.seed}
    return searches.judge(args.task, args.input, answer=answer, **instance)


def _fit(args: Namespace) -> Any:
    models = _models(args) | {"base_url": _per_role(args.base_url)}
    return searches.fit(args.task, args.practice, seed=args.seed, db=args.db, **models)


def _agents(args: Namespace) -> Any:
    chosen: dict[str, Any] = _models(args) | {"settings": dict(args.set), "seed": args.seed}
    return searches.compare_agents(
        args.task, args.episodes, **chosen, recorded=args.recorded, db=args.db
    )


def _scoreboard(args: Namespace) -> Any:
    chosen = {"methods": args.method, "tasks": args.task, "file": args.file, "seed": args.seed}
    chosen |= {name: getattr(args, name) for name in ("db", *LIMITS)}
    chosen |= _models(args) | {"base_url": _per_role(args.base_url)}
    return searchbench.scoreboard(args.count, settings=dict(args.set), **chosen)


def _import(args: Namespace) -> Any:
    about = {"task": args.task, "input": args.input, "model": args.model}
    return [run.summary() for run in searches.import_file(args.file, db=args.db, **about)]


def _resume(args: Namespace) -> Any:
    given = {"breakpoints": args.breakpoints, "replies": dict(args.reply), "ignore": args.ignore}
    return searches.resume(args.run, **given, **_working(args)).summary()


def _record(args: Namespace) -> Any:
    names = ("expect", "check", "task", "input", "name", "ignore", "breakpoints", "pause_at")
    chosen = {name: getattr(args, name) for name in (*names, "db", "max_calls", "max_tokens")}
    command = args.program[args.program[:1] == ["--"] :]
    return recording.record(command, base_url=_per_role(args.base_url), **chosen).summary()


def _list(args: Namespace) -> Any:
    if args.what == "lessons":
        return lessons.list_lessons(db=args.db)
    if args.what == "tables":
        return list_tables()
    if args.what == "published":
        return published.list_published()
    return getattr(catalogue, f"list_{args.what}")()


def _listed(entries: list[dict[str, Any]]) -> str:
    if "licence" in entries[0]:
        return output.published(entries)
    if "paper" in entries[0]:
        return tables_words(entries)
    return (lessons_output.listed if "runs" in entries[0] else output.catalogue)(entries)


def _sweep(args: Namespace) -> Any:
    if args.estimate:
        return sweeps.estimate_sweep(args.file, db=args.db)
    chosen = {name: getattr(args, name) for name in ("workers", "cluster", "output", "db")}
    return sweeps.sweep(args.file, base_url=_per_role(args.base_url), **chosen)


def _eval(args: Namespace) -> Any:
    names = ("limit", "seeds", "workers", "cluster", "output", "db", *LIMITS)
    chosen = _choices(args) | {name: getattr(args, name) for name in names}
    chosen |= {"base_url": _per_role(args.base_url), "estimate_only": args.estimate}
    methods = [name for given in args.method for name in given.split(",") if name]
    return sweeps.evaluate(args.file, methods, **chosen)


def _table(args: Namespace) -> Any:
    names = ("model", "larger_model", "instances", "seeds", "workers", "cluster", "output", "db")
    chosen = {name: getattr(args, name) for name in (*names, *LIMITS)}
    chosen |= {"settings": dict(args.set), "params": _params(args)}
    chosen |= {"base_url": _per_role(args.base_url), "estimate_only": args.estimate}
    return sweeps.paper_table(args.table, **chosen)


def _lesson(args: Namespace) -> Any:
    chosen = {"dial": args.dial, "seed": args.seed, "seeds": args.seeds}
    return lessons.open_lesson(args.lesson, db=args.db, **chosen)


def _course(args: Namespace) -> Any:
    return {
        "path": str(lessons.export_course(args.output, args.names, seeds=args.seeds, db=args.db))
    }


def _bookmark(args: Namespace) -> Any:
    run = handle.open_run(args.run, db=args.db)
    if args.at is None and args.caption is None:
        return handle.show(run)["bookmarks"]
    if args.at is None or args.caption is None:
        raise BadInput('Give both --at STEP and --caption TEXT. To remove one, give --caption "".')
    return run.bookmark(args.at, args.caption, args.node)


def _export(args: Namespace) -> Any:
    names = ("at", "table", "prompts", "anonymous", "branches", "deviations", "db")
    path = export([args.run, *args.more], args.output, **{x: getattr(args, x) for x in names})
    return {"path": str(path)}


def _evidence(args: Namespace) -> dict[str, Any]:
    names = ("rollouts", "judge", "price", "db", *LIMITS)
    chosen = _models(args) | {name: getattr(args, name, None) for name in names}
    return chosen | {"base_url": _per_role(args.base_url), "estimate_only": args.estimate}


def _why(args: Namespace) -> Any:
    told = {"good": args.good, "solution": args.solution, "gold": args.gold}
    return debugging.why(args.run, fix=args.fix, repeats=args.repeat, **told, **_evidence(args))


def _causes(args: Namespace) -> Any:
    chosen = {"branches": args.branches, "sweep": args.sweep}
    return debugging.causes(args.task, args.method, **chosen, **_evidence(args))


def _reask(args: Namespace) -> Any:
    asked = {"prompt": args.prompt, "model": args.model, "base_url": args.base_url}
    asked["params"] = _params(args)
    return debugging.reask(args.run, args.call, args.times, db=args.db, **asked)


COMMANDS: dict[str, tuple[Callable[[Namespace], Any], Callable[[Any], str]]] = {
    "list": (_list, _listed),
    "run": (_run, output.summary),
    "evolve": (_evolve, output.summary),
    "resume": (_resume, output.summary),
    "branch": (_branch, output.summary),
    "verify": (
        lambda args: searches.verify(args.run, ignore=args.ignore, db=args.db),
        output.verification,
    ),
    "record": (_record, output.summary),
    "roles": (lambda args: recording.roles(args.run, dict(args.set), db=args.db), output.groups),
    "runs": (
        lambda args: [run.summary() for run in handle.runs(db=args.db)],
        output.run_table,
    ),
    "delete": (
        lambda args: handle.delete(args.runs, db=args.db),
        lambda told: f"Deleted {count(len(told['deleted']), 'run')}.",
    ),
    "show": (lambda args: handle.show(args.run, args.at, db=args.db), output.shown),
    "judge": (_judge, output.verdict),
    "generate": (
        lambda args: searches.generate(args.task, args.count, args.seed, settings=dict(args.set)),
        output.instances,
    ),
    "fit": (_fit, output.fit_report),
    "agents": (_agents, output.agents),
    "scoreboard": (_scoreboard, searchbench_output.scoreboard),
    "profile": (
        lambda args: searchbench.profile(args.run, args.node, settings=dict(args.set), db=args.db),
        searchbench_output.profile,
    ),
    "why": (_why, debugging_output.why),
    "causes": (_causes, debugging_output.causes),
    "thinking": (
        lambda args: debugging.thinking(args.run, args.call, db=args.db).summary(),
        output.summary,
    ),
    "compare": (
        lambda args: debugging.compare(args.run, args.other, db=args.db),
        debugging_output.comparison,
    ),
    "find": (
        lambda args: debugging.find(args.run, args.text, breakpoints=args.breakpoints, db=args.db),
        debugging_output.matches,
    ),
    "reask": (_reask, debugging_output.replies),
    "stats": (
        lambda args: debugging.stats(args.run, price=args.price, db=args.db),
        debugging_output.statistics,
    ),
    "deviations": (lambda args: debugging.deviations(args.run, db=args.db), lessons_output.stops),
    "sweep": (_sweep, lambda x: estimate_words(x) if isinstance(x, dict) else results_words(x)),
    "eval": (_eval, evaluation_words),
    "table": (_table, comparison_words),
    "lesson": (_lesson, lessons_output.opened),
    "course": (_course, lambda told: f"Wrote the course. Open {told['path']}"),
    "bookmark": (_bookmark, lessons_output.bookmarks),
    "visitors": (
        lambda args: sharing.visitors(open_database(args.db), args.delete),
        lambda told: "Visitors: {visitors}. Their runs: {runs}. Deleted now: {deleted}.".format(
            **told
        ),
    ),
    "export": (_export, lambda result: f"Wrote {result['path']}"),
    "fetch": (
        lambda args: [x.summary() for x in published.fetch(args.name, file=args.file, db=args.db)],
        output.fetched,
    ),
    "import": (_import, output.imported),
}
