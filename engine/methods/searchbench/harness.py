"""Runs a model's program. This text is sent into the sandbox, and its functions run only there."""

import heapq
import sys
from collections import defaultdict, deque
from collections.abc import Callable
from time import perf_counter
from types import FrameType, SimpleNamespace
from typing import Any

PROGRAM = "<program>"
ENTRIES = ("a_star", "solve", "main")
MAX_ELEMENTS, MAX_PRINTED, MAX_LABEL = 10_001, 20_000, 160
MAX_VALUES = 300
PUSH, POP = heapq.heappush, heapq.heappop
# A search this quick is repeated, and its best time taken, as the reference's is.
QUICK_SECONDS, REPEATS = 0.05, 5


class Enough(BaseException):
    """Stops a program that is being watched, so that what was seen can still be reported."""


def execute(code: str) -> dict[str, Any]:
    """The things and the text that it prints; if none, what its search returns."""
    printed: dict[str, Any] = {}

    def write(text: str) -> None:
        printed["text"] = (printed.get("text", "") + text)[-MAX_PRINTED:]

    def note(*values: Any, **_: Any) -> None:
        for value in values:
            if isinstance(value, str | int | float):
                write(f"{value} ")
            else:
                printed.setdefault("values", deque(maxlen=MAX_VALUES)).append(value)
        write("\n")

    sys.stdout = SimpleNamespace(write=write, flush=lambda: None)
    module = sys.modules["__main__"] = type(sys)("__main__")
    names = vars(module)
    names["print"] = note
    compiled, began = compile(code, PROGRAM, "exec"), perf_counter()
    try:
        exec(compiled, names)
    except SystemExit as stop:
        if stop.code:
            raise
    if not printed and (entry := next(filter(callable, map(names.get, ENTRIES)), None)):
        value = entry()
        printed = printed or {"values": [value]}
    said = {"text": printed.get("text", "").strip(), "seconds": perf_counter() - began}
    return said | {"values": [_plain(value) for value in printed.get("values", [])]}


def _plain(value: Any, depth: int = 0) -> Any:
    """What JSON cannot carry is replaced by the name of its type."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple) and depth < 3:
        return [_plain(item, depth + 1) for item in value[: 20 if depth else MAX_ELEMENTS]]
    if isinstance(value, str):
        return value[: 40 if depth else MAX_PRINTED]
    if value is None or (type(value) is int and abs(value) < 2**53):
        return value
    return {"type": type(value).__name__[:40]}


class HeapWatch:
    """Stands in for heapq's functions, and follows the heap of the outermost loop."""

    def __init__(self, limit: int, seconds: float) -> None:
        self.limit, self.deadline = limit, perf_counter() + seconds
        self.own_time = 0.0
        self.depth = sys.maxsize
        self.frame: FrameType | None = None
        self._start_over()

    def _start_over(self) -> None:
        self.heaps: dict[int, list[Any]] = {}
        # A push is [priority, action, text], and a pop the number of its push.
        self.events: list[Any] = []
        self.items: dict[int, tuple[int, Any]] = {}
        self.popped: Any = None
        self.pushes = self.pops = self.peak = 0

    def install(self) -> None:
        def heappush(heap: list[Any], item: Any) -> None:
            PUSH(heap, item)
            self._timed(self._pushed, heap, item)

        def heappop(heap: list[Any]) -> Any:
            item = POP(heap)
            self._timed(self._popped, heap, item)
            return item

        _use(heappush, heappop)

    def _timed(self, note: Callable[[Any, Any], None], heap: list[Any], item: Any) -> None:
        if (began := perf_counter()) > self.deadline:
            raise Enough
        note(heap, item)
        self.own_time += perf_counter() - began

    def _pushed(self, heap: list[Any], item: Any) -> None:
        if id(heap) in self.heaps:
            self.peak = max(self.peak, len(heap))
            self._add(item)

    def _add(self, item: Any) -> None:
        if len(self.events) < self.limit:
            self.items[id(item)] = self.pushes, item
            self.events.append(_described(item, self.popped))
        self.pushes += 1

    def _popped(self, heap: list[Any], item: Any) -> None:
        if id(heap) not in self.heaps and not self._adopt(heap, item):
            return
        if len(self.events) < self.limit and id(item) not in self.items:
            self._add(item)
        if len(self.events) < self.limit:
            self.events.append(self.items[id(item)][0])
            self.popped = item
        self.pops += 1

    def _adopt(self, heap: list[Any], item: Any) -> bool:
        """A heap that a deeper call pops is a heuristic's own, and is not the search's."""
        frames = _program_frames(sys._getframe())
        if not frames or len(frames) > self.depth:
            return False
        if frames[0] is not self.frame:
            self._start_over()
            self.frame, self.depth = frames[0], len(frames)
            for each in [item, *heap]:
                self._add(each)
        self.heaps[id(heap)] = heap
        return True


def _use(heappush: object, heappop: object) -> None:
    for module in filter(None, (heapq, sys.modules.get("queue"))):
        vars(module).update(heappush=heappush, heappop=heappop)


def _program_frames(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame:
        if frame.f_code.co_filename == PROGRAM:
            frames.append(frame)
        frame = frame.f_back
    return frames


def _parts(item: Any) -> list[Any]:
    """The fields of a heap's entry, be it a tuple, an object, or a tuple with an object in it."""
    fields = item if isinstance(item, tuple | list) else [item]
    return [part for field in fields for part in getattr(field, "__dict__", {0: field}).values()]


def _described(item: Any, parent: Any) -> list[Any]:
    """Its action is the last of a sequence that is the parent's with one more element."""
    parts = _parts(item)
    numbers = (part for part in parts if isinstance(part, int | float) and abs(part) < 2**53)
    priority, action = next(numbers, None), None
    grown = [
        new
        for new, old in zip(parts, _parts(parent), strict=False)
        if isinstance(new, list | tuple) and type(old) is type(new) and new and new[:-1] == old
    ]
    if path := next((each for each in grown if isinstance(each, list)), grown and grown[0]):
        action = _plain(path[-1], 1)
    rest = [part for part in parts if part is not path and part is not priority]
    return [priority, action, ", ".join(map(repr, rest))[:MAX_LABEL]]


def _watched(code: str) -> dict[str, Any]:
    """How the program ended. An error is no reason to lose what was seen before it."""
    try:
        return {"printed": execute(code)}
    except Enough:
        return {"stopped": "it ran out of time"}
    except MemoryError:
        return {"stopped": "it ran out of memory"}
    except (Exception, SystemExit) as error:
        return {"stopped": f"it raised {type(error).__name__}"}


def watch_heap(code: str, limit: int, seconds: float) -> dict[str, Any]:
    watch, began = HeapWatch(limit, seconds), perf_counter()
    watch.install()
    ending = _watched(code)
    counts = {name: getattr(watch, name) for name in ("events", "pushes", "pops", "peak")}
    times = [perf_counter() - began - watch.own_time]
    _use(PUSH, POP)
    if "printed" in ending and times[0] < QUICK_SECONDS:
        times += (execute(code)["seconds"] for _ in range(REPEATS))
    return ending | counts | {"seconds": min(times)}


def time_lines(code: str, seconds: float) -> list[tuple[int, float]]:
    """The seconds spent on each line, in library calls too, but not in the program's own."""
    spent: dict[int, float] = defaultdict(float)
    line, since, deadline = 0, perf_counter(), perf_counter() + seconds

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal line, since
        if frame.f_code.co_filename != PROGRAM:
            return None
        spent[line] += (now := perf_counter()) - since
        if now > deadline:
            raise Enough
        callers = _program_frames(frame.f_back) if event == "return" else [frame]
        line = (callers[0].f_lineno or 0) if callers else 0
        since = perf_counter()
        return trace

    sys.settrace(trace)
    _watched(code)
    sys.settrace(None)
    return [(number, total) for number, total in spent.items() if number]
