"""The HTTP routes that the player in the browser reads from and sends its commands to."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from engine.errors import BadInput, SearchLensError
from engine.strict_json import dumps, packed_to_json
from pages.server.state import COOKIE, PREFIX, cookie_of_request, database, live
from searchlens.lessons.frequency import in_background
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.opening import open_lesson
from searchlens.lessons.page_data import frequency_data, opened_data
from searchlens.lessons.shelf import find_lesson
from searchlens.running.answering import turn_of
from searchlens.running.evidence import watch
from searchlens.viewing import player_data
from searchlens.viewing.bookmarks import set_bookmark
from searchlens.viewing.summaries import call_row, summary
from storage.history import packed_changes, read_calls, read_steps
from storage.runs import RunInfo, find_run
from viz.assets import BUNDLE, SHEETS, TREE_LIBRARY, style_of
from viz.html.typesetting import typeset

STEPS_PER_PAGE, BRIEF_PAGE, BRIEF_BEYOND = 5000, 20_000, 2000
STEPS_OF_CALLS = 100
MAX_BODY_BYTES = 1_000_000
JAVASCRIPT = "text/javascript"

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Query(msgspec.Struct):
    first: Count = 0
    last: Count | None = None
    brief: bool = False
    node: Count | None = None
    step: Count | None = None
    state: str = ""
    pause: bool = False
    to_step: Count | None = None
    breakpoints: list[str] = []
    # The nodes that a user has marked as good, and a known solution.
    good: str = ""
    solution: str = ""
    # Whether the truth comes with the marks of earlier steps.
    early: bool = False
    pace: Annotated[float, msgspec.Meta(ge=0, le=60)] = 0.0
    caption: str = ""
    paragraphs: Annotated[list[str], msgspec.Meta(max_length=20)] = []
    # For a lesson.
    dial: str | None = None
    seed: Count | None = None
    input: Annotated[str, msgspec.Meta(max_length=2000)] | None = None


def steps(run: RunInfo, query: Query) -> Any:
    # Asked before the run is read again, so that an idle worker's last step is never missed.
    working = live().is_working(run.id)
    run = find_run(database(), run.id)
    brief = query.brief and run.steps - query.first > BRIEF_BEYOND
    last = min(run.steps, query.first + (BRIEF_PAGE if brief else STEPS_PER_PAGE) - 1)
    told = {
        "run": summary(run),
        "working": working or run.status == "running",
        "caught_up": live().caught_up(run),
        "turn": turn_of(run),
    }
    if not brief:
        return told | {"steps": read_steps(database(), run.id, query.first, last)}
    changes = packed_to_json(packed_changes(database(), run.id, last, query.first))
    return b'%s,"changes":%s}' % (dumps(told)[:-1].encode(), changes)


def whys(run: RunInfo, query: Query) -> Any:
    last = min(query.step or 0, query.first + STEPS_PER_PAGE)
    return [step.why for step in read_steps(database(), run.id, query.first, last)]


def calls(run: RunInfo, query: Query) -> Any:
    if query.last is not None:
        last = min(query.last, run.steps, query.first + STEPS_OF_CALLS)
        return [call_row(call) for call in read_calls(database(), run.id, last, query.first)]
    wanted = {name: n for name in ("node", "step") if (n := getattr(query, name)) is not None}
    return [call_row(call) for call in read_calls(database(), run.id, run.steps, **wanted)]


def truth(run: RunInfo, query: Query) -> Any:
    marks = player_data.truth_marks(database(), run, query.good.split(), query.solution or None)
    return marks if query.early else marks["truth"]


def bookmark(run: RunInfo, query: Query) -> Any:
    return set_bookmark(database(), run, query.step or 0, query.caption, query.node)


def command(run: RunInfo, query: Query) -> None:
    if query.pause:
        live().pause(run.id)
    else:
        live().advance(run.id, query.to_step, query.pace, query.breakpoints)


def opened(lesson: Lesson, query: Query) -> Any:
    found = open_lesson(database(), lesson, query.dial, query.seed, query.input)
    return opened_data(database(), lesson, found)


def frequency(lesson: Lesson, query: Query) -> Any:
    return frequency_data(in_background(lesson, query.input or None))


async def _query_of(request: Request) -> Query:
    if request.method != "POST":
        return msgspec.convert(dict(request.query_params), Query, strict=False)
    # Another site's page can post a form here, but not JSON.
    if request.headers.get("content-type") != "application/json":
        raise BadInput("Send the command as application/json.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY_BYTES:
            raise BadInput("The request is over the limit of 1 MB. Shorten it.")
    return msgspec.json.decode(body, type=Query)


def _route(path: str, answer: Callable[[Any, Query], Any], method: str = "GET") -> Route:
    """`answer` gets the run or the lesson that the path names."""
    find = find_lesson if path.startswith("lessons") else find_run

    def respond(request: Request, query: Query) -> str | bytes:
        cookie_of_request.set(request.cookies.get(COOKIE, ""))
        found = answer(find(database(), request.path_params["name"]), query)
        return found if isinstance(found, bytes) else dumps(found)

    async def endpoint(request: Request) -> Response:
        try:
            status, body = 200, await run_in_threadpool(respond, request, await _query_of(request))
        except (SearchLensError, msgspec.MsgspecError) as error:
            status, body = 400, dumps({"error": str(error)})
        return Response(body, status, {"Cache-Control": "no-store"}, "application/json")

    return Route(f"{PREFIX}/{path}", endpoint, methods=[method])


def _file(
    name: str, read: Callable[[], bytes | str], kind: str, caching: str = "no-cache"
) -> Route:
    # They are small, and `FileResponse` would hand each to another thread four times.
    async def endpoint(_: Request) -> Response:
        return Response(read(), 200, {"Cache-Control": caching}, kind)

    return Route(f"{PREFIX}/{name}", endpoint)


async def _not_found(_: Request) -> Response:
    return PlainTextResponse("Not found", 404)


ROUTES = [
    _route("runs/{name}", lambda run, _: player_data.setting(database(), run)),
    _route("runs/{name}/steps", steps),
    _route("runs/{name}/whys", whys),
    _route("runs/{name}/calls", calls),
    _route("runs/{name}/drawing", lambda run, q: player_data.drawing(database(), run, q.state)),
    _route("runs/{name}/typeset", lambda _, q: [*map(typeset, q.paragraphs)], "POST"),
    _route("runs/{name}/beliefs", lambda run, _: player_data.beliefs(database(), run)),
    _route("runs/{name}/deviations", lambda run, _: player_data.flags(database(), run)),
    _route("runs/{name}/truth", truth, "POST"),
    _route("runs/{name}/breaks", lambda run, q: watch(database(), run, q.breakpoints)[1], "POST"),
    _route("runs/{name}/bookmark", bookmark, "POST"),
    _route("runs/{name}/command", command, "POST"),
    _route("lessons/{name}/open", opened, "POST"),
    _route("lessons/{name}/frequency", frequency),
    _file("player.js", BUNDLE.read_bytes, JAVASCRIPT),
    _file("player.css", lambda: style_of(*SHEETS), "text/css"),
    _file("vis-network.js", TREE_LIBRARY.read_bytes, JAVASCRIPT, "max-age=3600"),
    Route(PREFIX + "/{name:path}", _not_found),
]
