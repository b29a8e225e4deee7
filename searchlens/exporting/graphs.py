"""A run's tree as a networkx graph."""

from typing import Any

import networkx


def to_graph(nodes: list[dict[str, Any]]) -> networkx.DiGraph:
    """`nodes` are the rows of `show`."""
    graph = networkx.DiGraph()
    graph.add_nodes_from((node["id"], node) for node in nodes)
    for node in nodes:
        graph.add_edges_from(((source, node["id"]) for source in node["sources"]), kind="source")
        # Last, as a parent may be among the sources too.
        if node["parent"] is not None:
            graph.add_edge(node["parent"], node["id"], kind="parent")
    return graph
