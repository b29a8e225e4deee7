"""Traces NetworkX's A* through the two callbacks that it already takes."""

import networkx

import searchlens

MAP = ["S..#....", ".#.#.##.", ".#...#..", ".####.#.", "......#G"]
START, GOAL = (0, 0), (7, 4)

graph = networkx.grid_2d_graph(len(MAP[0]), len(MAP))
graph.remove_nodes_from([(x, y) for x, y in graph if MAP[y][x] == "#"])


def estimate(cell, goal):
    return abs(cell[0] - goal[0]) + abs(cell[1] - goal[1])


with searchlens.trace("NetworkX A*", task="grid", input=MAP, lower_is_better=True) as t:
    nodes, costs = {START: t.node(START, g=0, value=estimate(START, GOAL))}, {START: 0}

    def weight(cell, neighbour, _):
        """NetworkX asks this of each neighbour of the cell that it expands."""
        g, h = costs[cell] + 1, estimate(neighbour, GOAL)
        if neighbour not in nodes:
            nodes[neighbour] = t.node(neighbour, nodes[cell], g=g, h=h, value=g + h)
        elif g < costs[neighbour]:
            t.update(nodes[neighbour], parent=nodes[cell], g=g, value=g + h)
        costs[neighbour] = min(g, costs.get(neighbour, g))
        return 1

    path = networkx.astar_path(graph, START, GOAL, estimate, weight)

print(f"{len(path) - 1} moves. See them with: searchlens show {t.id}")
