"""The HTTP routes that the player in the browser reads from and sends its commands to."""

import ipaddress
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

import msgspec
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from engine.analysis.belief_quality import Frame, frames_of, route_of
from engine.analysis.truth import marks_of
from engine.beliefs.distribution import entropy
from engine.beliefs.history import beliefs_in
from engine.errors import BadInput, SearchLensError
from engine.execution import load_task
from engine.strict_json import dumps
from engine.tasks.base import Task
from engine.tasks.hiding import HidingTask
from pages.shared import database, live
from searchlens.debugging.evidence import story_of, truth_of, watch
from searchlens.reading import call_row, changes_through, summary
from searchlens.study import agent_name
from storage.history import read_calls, read_steps
from storage.runs import RunInfo, ancestry, find_run
from viz.assets import LIBRARIES, PLAYER
from viz.drawing import to_svg

PREFIX = "/searchlens"
STEPS_PER_PAGE = 5000
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Query(msgspec.Struct):
    first: Count = 0
    node: Count | None = None
    step: Count | None = None
    state: str = ""
    pause: bool = False
    to_step: Count | None = None
    breakpoints: list[str] = []
    # The nodes that a user has marked as good, and a known solution.
    good: str = ""
    solution: str = ""
    pace: Annotated[float, msgspec.Meta(ge=0, le=60)] = 0.0


@lru_cache(maxsize=8)
def _task(run_id: str) -> Task[Any] | None:
    """None for an imported run of a task that this installation lacks; it still replays."""
    try:
        return load_task(find_run(database(), run_id).spec)
    except BadInput:
        return None


def setting(run: RunInfo, query: Query) -> Any:
    task = None if run.display.evolution else _task(run.id)
    board = task and task.board()
    family = ancestry(database(), run.id)[-1].id
    return {"display": run.display, "board": board and board._asdict(), "family": family}


def steps(run: RunInfo, query: Query) -> Any:
    # Asked before the run is read again, so that an idle worker's last step is never missed.
    working = live().is_working(run.id)
    run = find_run(database(), run.id)
    last = min(run.steps, query.first + STEPS_PER_PAGE - 1)
    return {
        "run": summary(run),
        "working": working or run.status == "running",
        "steps": read_steps(database(), run.id, query.first, last),
    }


def calls(run: RunInfo, query: Query) -> Any:
    wanted = {name: n for name in ("node", "step") if (n := getattr(query, name)) is not None}
    return [call_row(call) for call in read_calls(database(), run.id, run.steps, **wanted)]


def drawing(run: RunInfo, query: Query) -> str | None:
    task = None if run.display.evolution else _task(run.id)
    state = task.read_state(query.state) if task else None
    return to_svg(task.picture(state)) if task and state is not None else None


def beliefs(run: RunInfo, query: Query) -> Any:
    """What the steps do not hold: the floor plan, the route over it, and the truth."""
    changes, task = changes_through(database(), run, run.steps)[0], _task(run.id)
    label = f"{run.name or agent_name(run)} · {run.id[:4]}"
    if not isinstance(task, HidingTask):
        frames = [
            Frame(step, checks, entropy(belief.distribution), None, 0)
            for step, checks, belief in beliefs_in(changes)
        ]
        return {"label": label, "frames": frames, "route": [], "plan": None, "types": {}}
    return {
        "label": label,
        "frames": frames_of(task, changes),
        "route": route_of(task, changes),
        "plan": task.floor_plan(),
        "types": task.location_types(),
    }


def truth(run: RunInfo, query: Query) -> Any:
    story = story_of(database(), run)
    return marks_of(truth_of(run, story, query.good.split(), query.solution or None))


def breaks(run: RunInfo, query: Query) -> Any:
    return watch(database(), run, query.breakpoints)[1]


def command(run: RunInfo, query: Query) -> None:
    if query.pause:
        live().pause(run.id)
    else:
        live().advance(run.id, query.to_step, query.pace, query.breakpoints)


def _route(path: str, answer: Callable[[RunInfo, Query], Any], method: str = "GET") -> Route:
    def respond(run_id: str, query: Query) -> str:
        return dumps(answer(find_run(database(), run_id), query))

    async def endpoint(request: Request) -> Response:
        try:
            if method == "GET":
                query = msgspec.convert(dict(request.query_params), Query, strict=False)
            # Another site's page can post a form here, but not JSON.
            elif request.headers.get("content-type") == "application/json":
                query = msgspec.json.decode(await request.body(), type=Query)
            else:
                raise BadInput("Send the command as application/json.")
            status, body = 200, await run_in_threadpool(respond, request.path_params["run"], query)
        except (SearchLensError, msgspec.MsgspecError) as error:
            status, body = 400, dumps({"error": str(error)})
        return Response(body, status, {"Cache-Control": "no-store"}, "application/json")

    return Route(f"{PREFIX}/runs/{{run}}{path}", endpoint, methods=[method])


def _file(request: Request) -> Response:
    files = {f"player/{path.name}": path for path in PLAYER.iterdir()}
    files |= {f"lib/{name}": path for name, path in LIBRARIES.items()}
    path = files.get(request.path_params["name"])
    if path is None or path.suffix not in MEDIA_TYPES:
        return PlainTextResponse("Not found", 404)
    caching = "max-age=3600" if path in LIBRARIES.values() else "no-cache"
    return FileResponse(
        path, headers={"Cache-Control": caching}, media_type=MEDIA_TYPES[path.suffix]
    )


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return f".{host}".endswith(".localhost")


class OnlyByLocalName:
    """On loopback, refuse other host names: a site could point its own at 127.0.0.1."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        private = scope["type"] != "lifespan" and _is_loopback(st.get_option("server.address"))
        if private and not _is_loopback(HTTPConnection(scope).url.hostname):
            refusal = "Open SearchLens at 127.0.0.1, or start it with --host to serve other names."
            await PlainTextResponse(refusal, 403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


ROUTES = [
    _route("", setting),
    _route("/steps", steps),
    _route("/calls", calls),
    _route("/drawing", drawing),
    _route("/beliefs", beliefs),
    _route("/truth", truth, "POST"),
    _route("/breaks", breaks, "POST"),
    _route("/command", command, "POST"),
    Route(PREFIX + "/{name:path}", _file),
]
MIDDLEWARE = [Middleware(OnlyByLocalName)]
