import re
from collections import Counter
from itertools import pairwise

from searchlens import kit
from searchlens.kit import add_node, ask, call, prune, set_value, step

SORT = "Sort this list from smallest to largest: {}\nKeep repeats. Reply with the list only."
MERGE = "Merge {} and {} into one sorted list.\nKeep repeats. Reply with the list only."


def numbers(text):
    return [int(word) for word in re.findall(r"-?\d+", text)]


def last_list(reply):
    return numbers((re.findall(r"\[.*?\]", reply, re.S) or [reply])[-1]) or None


def score(given, result):
    lost, added = Counter(given) - Counter(result), Counter(result) - Counter(given)
    return 1 / (1 + (lost + added).total() + sum(a > b for a, b in pairwise(result)))


def careless(prompt, random):
    return str(sorted(n for n in numbers(prompt) if random.random() > 0.05))


def best_try(search, parents, prompt, given, label):
    tries = ask(search, [prompt] * 3, parents[0], read=last_list, simulate=careless)
    tries = [found or [] for found in tries]
    nodes = {add_node(search, parents, f"{label}: {found}"): found for found in tries}
    for node, found in nodes.items():
        set_value(search, node, call(search, score, given, found, node=node))
    yield from step(search, f"Asked three times for: {label.lower()}.", nodes)
    best = max(nodes, key=lambda node: node.value)
    prune(search, [node for node in nodes if node is not best])
    yield from step(search, "Kept the try with the fewest mistakes.", [best])
    return best, nodes[best]


def sort_and_merge(search, settings):
    given, root = numbers(search.task.question), [search.root]
    odd, even = given[::2], given[1::2]
    a, left = yield from best_try(search, root, SORT.format(odd), odd, "One half")
    b, right = yield from best_try(search, root, SORT.format(even), even, "The other half")
    return (yield from best_try(search, [a, b], MERGE.format(left, right), given, "Answer"))[0]


class Sorting(kit.TextTask):
    name, title, example = "my-sorting", "Sort a list", "7 3 9 1 8 2 2 6 0 5 9 4"

    def grade(self, answer):
        return numbers(answer) == sorted(numbers(self.question))


TASKS = [Sorting]
ABOUT = {"title": "Merge thoughts", "summary": "Sorts two halves apart, then merges them."}
METHODS = [kit.Method(name="my-merge", algorithm=sort_and_merge, tasks=("my-sorting",), **ABOUT)]
