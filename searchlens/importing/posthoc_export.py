"""Writes any run as a Posthoc search trace."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from engine.record.replay import Tree, fold
from engine.record.steps import Step
from engine.strict_json import finite
from storage.database import Database
from storage.history import stream_steps
from storage.runs import RunInfo

VERSION = "1.4.0"
CELL = {"$": "rect", "x": "${{ $.x }}", "y": "${{ $.y }}", "width": 1, "height": 1}
GRID = {"views": {"main": [CELL | {"fill": "${{ color[$.type] }}"}]}}


def export_posthoc(database: Database, run: RunInfo, yaml: bool) -> str:
    steps = stream_steps(database, run.id, 0, run.steps)
    events = list(_events(steps, run.display.lower_is_better))
    drawing = GRID if all("x" in event for event in events) else {}
    trace = {"version": VERSION, **drawing, "events": events}
    if not yaml:
        return json.dumps(trace, indent=1) + "\n"
    import yaml as pyyaml

    dumper = getattr(pyyaml, "CSafeDumper", pyyaml.SafeDumper)
    return pyyaml.dump(trace, Dumper=dumper, sort_keys=False, allow_unicode=True)


def _events(steps: Iterable[Step], values_are_costs: bool) -> Iterator[dict[str, Any]]:
    tree: Tree = {}

    def event(kind: str, id: int) -> Any:
        node = tree[id]
        # Ids are text, since Posthoc takes a parent of 0 for none. Its f is a cost.
        fields = {"type": kind, "id": str(id), "pId": _text(node["parent"])}
        fields["f" if values_are_costs else "value"] = node["value"]
        fields |= {name: node[name] for name in ("g", "h", "reward", "action", "state", "status")}
        fields |= {"visits": node["visits"] or None}
        fields |= dict(zip("xy", node["place"] or (), strict=False))
        return finite({name: value for name, value in fields.items() if value is not None})

    for step in steps:
        change, known = step.change, len(tree)
        parents = [id for id in change.focus if id < known] if change.phase == "expand" else []
        yield from (event("expanding", id) for id in parents)
        fold([change], tree)
        closed = set(parents)
        for id in dict.fromkeys(patch.id for patch in change.patches):
            if id >= known:
                yield event("source" if tree[id]["parent"] is None else "generating", id)
            elif id not in closed:
                yield event("updating", id)
        yield from (event("closing", id) for id in parents)
        if change.phase == "finish":
            yield from (event("end", id) for id in change.focus if tree[id]["status"] == "goal")


def _text(id: int | None) -> str | None:
    return None if id is None else str(id)
