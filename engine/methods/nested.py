"""A search within a search. Its steps are the run's own, in a tree beside the outer one."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from engine.core.node import Node
from engine.core.search import Halt, Search, Steps
from engine.core.settings import FOR_MODELS, read_settings
from engine.errors import BadInput
from engine.methods import find_method
from engine.methods.method import Method
from engine.methods.roles import resolve_roles
from engine.procedures.closed_loop import in_loop
from engine.record.steps import Rule, SpanClosed, SpanOpened
from engine.sentences.steps import Say
from engine.tasks import make_task

MAX_NESTING = 8


def nested(
    search: Search,
    node: Node,
    method: str | Method,
    settings: Mapping[str, Any] | None = None,
    input: str | None = None,
) -> Steps[Node | None]:
    """Search on from `node`, or else another `input`, by another method. Nothing is judged."""
    method, spec, draft = (
        find_method(method) if isinstance(method, str) else method,
        search.spec,
        search.draft,
    )
    if method.writes:
        raise BadInput(
            f"{method.title} does not build a tree of moves, so it cannot be nested. Nest a tree "
            "search instead."
        )
    if search.nesting >= MAX_NESTING:
        raise BadInput(
            f"Searches can be nested at most {MAX_NESTING} levels deep. Use fewer levels."
        )
    if input is None:
        task = copy(search.task)
        task.initial = node.state
    else:
        task = make_task(spec.task, input, spec.task_settings, spec.seed)
    sampled = {name: getattr(search.settings, name) for name in FOR_MODELS}
    chosen = read_settings(method.all_settings, sampled | dict(settings or {}))
    inner = search.inner = Search(draft, task, chosen, method.minimise)
    inner.posed, inner.nesting, root = search.posed, search.nesting + 1, inner.root
    inner.roles = resolve_roles(method, task, chosen, draft.models)
    inner.update(root, action=method.title)
    draft.patch(root).sources, draft.why.rule = [node.id], Rule.OWN
    draft.change.events.append(SpanOpened(root.id, method.title))
    yield search.step("select", [root], Say.OPENED(node=search.name(node), title=method.title))
    try:
        end = yield from in_loop(inner, lambda: method.algorithm(inner, chosen))
    except Halt as halt:
        end, inner.reason = None, halt.reason
    for left in inner.nodes:
        if left is end or left.status == "open":
            inner.update(left, status="answered" if left is end else "pruned")
    search.inner = None
    draft.change.events.append(SpanClosed(root.id, end.id if end else None))
    says = Say.CLOSED(found=bool(end), node=inner.name(end or root), reason=inner.reason)
    yield search.step("select", [end or root], says)
    return end
