"""Answers Tree of Thoughts' prompts from its published log, and scores the inferred tree."""

import itertools
import re

from tests.stand_in import completion

WORTH = {"sure": 20, "likely": 1, "impossible": 0.001}
VERDICTS = {
    round(sum(WORTH[word] for word in words), 3): list(words)
    for size in range(4)
    for words in itertools.combinations_with_replacement(WORTH, size)
}


def last_line(chain):
    return chain[:-1].rpartition("\n")[2]


def subject(puzzle, chain):
    """What the program shows its judge. It asks about each only once."""
    line = chain.strip().split("\n")[-1]
    if "left: " in line:
        return line.split("left: ")[-1].split(")")[0]
    return puzzle, line.lower().replace("answer: ", "")


def families(log):
    """Each expansion, in order: the puzzle, the parent's place and the children with theirs."""
    for number, record in enumerate(log):
        kept = [(number, "root")]
        for depth, step in enumerate(record["steps"]):
            left, made = list(enumerate(step["new_ys"])), []
            for turn, parent in enumerate(step["ys"]):
                own = list(itertools.takewhile(lambda x, p=parent: x[1].startswith(p), left))
                # Equal parents in a row share out what follows them.
                twins = len(list(itertools.takewhile(parent.__eq__, step["ys"][turn:])))
                own, left = own[: len(own) // twins], left[len(own) // twins :]
                yield step["x"], kept[turn], [((number, depth, n), chain) for n, chain in own]
                made += own
            order = sorted(range(len(made)), key=lambda n, v=step["values"]: v[n], reverse=True)
            kept = [(number, depth, n) for n in order]


class LoggedModel:
    def __init__(self, log):
        self._families, self.verdicts = families(log), {}
        for step in (step for record in log for step in record["steps"]):
            for chain, value in zip(step["new_ys"], step["values"], strict=True):
                if value:
                    self.verdicts.setdefault(subject(step["x"], chain), VERDICTS[round(value, 3)])

    def proposals(self):
        return "\n".join(last_line(chain) for _, chain in next(self._families)[2])

    def judgements(self, about):
        words = [*self.verdicts.get(about, []), *["I cannot tell"] * 3][:3]
        return [f"10 + 14 = 24\n{word}" for word in words]

    def __call__(self, prompt, body):
        if body["n"] == 1:
            texts = [self.proposals()]
        elif found := re.search(r"Input: (.*)\nAnswer: (.*)\nJudge:\s*\Z", prompt):
            texts = self.judgements(found.groups())
        else:
            texts = self.judgements(prompt[:-1].rpartition("\n")[2])
        return completion("") | {"choices": [completion(text)["choices"][0] for text in texts]}


def score(log, shown):
    """Of the log's nodes: how many there are, have their parent, and have their verdicts too."""
    verdicts = LoggedModel(log).verdicts
    roots = {n["state"].split(": ")[-1]: n["id"] for n in shown["tree"] if n["parent"] is None}
    ids = {(n, "root"): roots.get(record["steps"][0]["x"]) for n, record in enumerate(log)}
    nodes = (node for node in shown["tree"] if node["parent"] is not None)
    total = placed = right = 0
    for puzzle, parent, children in families(log):
        for place, chain in children:
            if not (line := last_line(chain).strip()):
                continue
            node = next(nodes)
            assert node["action"] == line, (node, line)
            ids[place] = node["id"]
            has_parent = ids.get(parent) == node["parent"]
            given = re.findall(r"\w+", " ".join(node["fields"].values()))
            total, placed = total + 1, placed + has_parent
            right += has_parent and given == verdicts.get(subject(puzzle, chain), [])
    return total, placed, right
