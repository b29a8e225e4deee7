import networkx

import searchlens
from searchlens.exporting.graphs import to_graph


def test_the_graph_is_the_tree_at_a_step():
    run = searchlens.run("game24", method="tot-bfs")
    for at in (0, 2, None):
        graph, tree = run.to_networkx(at), searchlens.show(run, at)["tree"]
        assert list(graph.nodes.values()) == tree and networkx.is_arborescence(graph)
        assert run.to_pyvis(at).get_nodes() == list(graph)


def test_edges_from_sources_are_told_from_those_from_parents():
    rows = [("0", None, []), ("1", "0", []), ("2", "0", []), ("3", "1", ["1", "2"])]
    graph = to_graph([dict(zip(("id", "parent", "sources"), row, strict=True)) for row in rows])
    assert set(graph.in_edges("3", data="kind")) == {("1", "3", "parent"), ("2", "3", "source")}
