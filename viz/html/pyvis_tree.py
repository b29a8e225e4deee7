"""A tree as a pyvis network, whose page asks for no other file and shows all text as text."""

import json
import re
from pathlib import Path

import networkx
from jinja2 import ChoiceLoader, DictLoader
from pyvis.network import Network

from engine.text import clipped
from viz.svg.tree_figure import INK, LINE, MAX_LABEL, MUTED, PATH, SOURCE, VALUE

OPTIONS = {
    "layout": {"hierarchical": {"direction": "LR", "levelSeparation": 240, "nodeSpacing": 55}},
    "physics": {"enabled": False},
    "interaction": {"hover": True},
}
COLOURS = {"goal": PATH, "pruned": LINE, "discarded": LINE, "dead": MUTED, "rejected": MUTED}
FIGURES = ("status", "value", "visits", "reward", "g", "h")
REMOTE_FILE = re.compile(r'<link\s+href="https:[^>]*>|<script\s+src="https:[^>]*></script>')


def to_network(graph: networkx.DiGraph, label: str) -> Network:
    """`label` is the field that names a node."""
    network = Network(directed=True, cdn_resources="in_line", font_color=INK)
    _mend_template(network)
    network.set_options(json.dumps(OPTIONS))
    tree = networkx.subgraph_view(graph, filter_edge=lambda a, b: graph[a][b]["kind"] == "parent")
    levels = networkx.topological_generations(tree)
    level_of = {id: level for level, ids in enumerate(levels) for id in ids}
    for id, node in graph.nodes.items():
        name = node[label] or node["action"] or "start"
        figures = [f"{field}: {node[field]}" for field in FIGURES if node[field] is not None]
        network.add_node(
            id,
            clipped(name, MAX_LABEL),
            color=COLOURS.get(node["status"], VALUE),
            title="\n".join([name, f"node {id}", *figures]),
            level=level_of[id],
            size=9,
        )
    for start, end, kind in graph.edges(data="kind"):
        is_source = kind == "source"
        network.add_edge(start, end, color=SOURCE if is_source else MUTED, dashes=is_source)
    return network


def _mend_template(network: Network) -> None:
    """pyvis always links to Bootstrap, and reads tool tips as HTML once any holds "href"."""
    page = REMOTE_FILE.sub("", Path(network.template_dir, network.path).read_text("utf-8"))
    ours = DictLoader({network.path: page.replace("if tooltip_link", "if false")})
    network.templateEnv.loader = ChoiceLoader([ours, network.templateEnv.loader])
    network.prep_notebook()
