"""Each first move is valued by a search of its own, and the first that succeeds is followed."""

from searchlens import kit
from searchlens.kit import add_node, expand, nested, step


def look_ahead(search, settings):
    children = yield from expand(search, [search.root])
    for node in children:
        answer = yield from nested(search, node, "tot-bfs", {"width": 2})
        if answer:
            for inner in answer.path()[1:]:
                node = add_node(search, node, inner.action)
            yield from step(search, "Copied its moves.", [node])
            return node
    return None


METHODS = [
    kit.Method(
        name="my-look-ahead",
        title="Look ahead",
        summary="Searches on from each first move.",
        algorithm=look_ahead,
        policy=kit.SampledPolicy(breadth=4),
    )
]
