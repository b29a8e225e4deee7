"""Traces TreeQuest's MCTS as it guesses a word. It needs `pip install treequest`."""

import random
from string import ascii_lowercase

import treequest

import searchlens

WORD, rng = "lens", random.Random(0)

with searchlens.trace("TreeQuest MCTS") as t:
    root = t.node("?" * len(WORD))

    def generate(parent):
        """Each of TreeQuest's states is a guess and its node in the trace."""
        guess, node = parent or ("?" * len(WORD), root)
        at = rng.randrange(len(WORD))
        guess = guess[:at] + rng.choice(WORD + ascii_lowercase[:4]) + guess[at + 1 :]
        score = sum(a == b for a, b in zip(guess, WORD, strict=True)) / len(WORD)
        return (guess, t.node(guess, node, value=score)), score

    search = treequest.StandardMCTS(exploration_weight=0.1)
    tree = search.init_tree()
    for _ in range(60):
        tree = search.step(tree, {"change a letter": generate}, inplace=True)
    [((best, node), score)] = treequest.top_k(tree, search, k=1)
    t.update(node, status="answered")

print(f"{best} scores {score}. See the search with: searchlens show {t.id}")
