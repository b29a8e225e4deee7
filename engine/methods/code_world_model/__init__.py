"""Code world models: searches for a program that simulates the task, and then plans in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log, sqrt
from typing import Annotated

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.core.task import Move
from engine.methods.code_world_model import simulated  # noqa: F401  (it registers its answer)
from engine.methods.code_world_model.experience import Experience, explore
from engine.methods.evoprompting import Seconds
from engine.methods.method import Method, Result
from engine.procedures.backup import updated_Q
from engine.procedures.derive import derive_text
from engine.procedures.plans import carry_out, extend_by
from engine.procedures.select import is_goal
from engine.record.calls import Reply
from engine.record.spec import Trait
from engine.record.steps import Ending, Row, Rule
from engine.roles.code_replies import CODE_START, FENCED, MAX_CODE_CHARACTERS
from engine.roles.consult import consult, request
from engine.roles.services import Services
from engine.sentences.methods import Programs, WorldModel
from engine.text import clipped, count

WRITE_ON, IMPROVE, FIX = "write on", "improve", "fix"
# What an edit is expected to score before it has been tried. Each weighs as much as two tries.
PRIOR_SCORES = {WRITE_ON: 0.5, IMPROVE: 0.55}
MAX_FIXES, NEW_LINES, EXAMPLES = 3, 2, 6


class WorldSettings(MethodSettings):
    recorded: Annotated[
        int, about("How many random moves to record. Each program is tested on them.", 2, 2000)
    ] = 60
    programs: Annotated[int, about("The maximum number of programs to ask for.", 1, 200)] = 10
    exploration: Annotated[
        float, about("The exploration weight c in the upper confidence bound.", 0, 1000)
    ] = 0.1
    seconds: Seconds = 10.0


@dataclass
class Program:
    edit: str
    # How many of its first lines a program that writes on from it must keep.
    settled: int
    # Its error, or the first record that it gets wrong.
    fault: str = ""


class Written(dict[Node, Program]):
    pass


def code_world_model(search: Search, settings: WorldSettings) -> Result:
    experience = yield from play_at_random(search, settings.recorded)
    for _ in range(settings.programs):
        parent, edit = yield from select(search, settings.exploration)
        if program := (yield from write_program(search, parent, edit, experience)):
            yield from test_and_back_up(search, program, experience, settings.seconds)
            if program.reward == 1:
                break
    plan = yield from plan_in_the_best(search, experience, settings.seconds)
    return (yield from carry_out(search, plan)) if plan else None


def upper_bound(Q: float, n: int, N: int, c: float) -> float:
    return Q + c * sqrt(log(N + 1) / (n + 1))


def play_at_random(search: Search, n: int) -> Steps[Experience]:
    experience = explore(search.task, n, search.random("experience"))
    refused = sum(record.after is None for record in experience.records)
    search.draft.why.feedback, search.draft.why.rule = True, Rule.OWN
    says = WorldModel.PLAYED(moves=len(experience.records), refused=refused)
    yield search.step("observe", [search.root], says)
    return experience


def _working(node: Node) -> Iterator[Node]:
    """The programs below that run. One that crashed gives its place to its fix."""
    for child in node.children:
        if child.status != "pruned":
            yield from _working(child) if child.reward is None else [child]


def _needs_a_fix(search: Search) -> Node | None:
    written = search.own(Written)
    if not written or (last := [*written][-1]).status != "dead":
        return None
    edits = [written[node].edit for node in last.path()[1:]]
    return None if edits[-MAX_FIXES:] == [FIX] * MAX_FIXES else last


def select(search: Search, c: float) -> Steps[tuple[Node, str]]:
    """Go down the programs, until a new edit promises more than any child."""
    search.round += 1
    written, node = search.own(Written), search.root
    if crashed := _needs_a_fix(search):
        yield search.step("select", [crashed], WorldModel.FIXING(node=search.name(crashed)))
        return crashed, FIX
    if forced := [each for each in search.forced if each.reward is not None]:
        search.forced.remove(node := forced[0])
    while True:
        options: dict[Node | str, tuple[float, int]] = {}
        for edit in PRIOR_SCORES if node.parent else [WRITE_ON]:
            scores = [each.reward or 0 for each, made in written.items() if made.edit == edit]
            here = sum(written[child].edit == edit for child in node.children)
            options[edit] = (2 * PRIOR_SCORES[edit] + sum(scores)) / (2 + len(scores)), here
        options |= {child: (child.value or 0, child.visits) for child in _working(node)}
        bounds = {option: upper_bound(Q, n, node.visits, c) for option, (Q, n) in options.items()}
        if isinstance(best := max(bounds, key=bounds.__getitem__), str):
            break
        node = best
    rows = [
        Row(None, option, [Q, bounds[option]], option == best)
        if isinstance(option, str)
        else search.row(option, Q, bounds[option])
        for option, (Q, _) in options.items()
    ]
    says = WorldModel.CHOSE(edit=best, node=search.name(node))
    yield search.step("select", [node], says, ["Q", "upper bound"], rows)
    return node, best


def _instruction(search: Search, parent: Node, edit: str) -> str:
    if not (program := search.own(Written).get(parent)):
        return ""
    if edit == WRITE_ON:
        kept = "\n".join(str(parent.text).splitlines()[: program.settled])
        return f"Begin with these lines:\n```python\n{kept}\n```\n\n"
    return f"An earlier simulator:\n```python\n{parent.text}\n```\n{program.fault} Correct it.\n\n"


def write_program(search: Search, parent: Node, edit: str, experience: Experience) -> Result:
    def read(text: str, asked: Request, reply: Reply) -> str | None:
        code = max(FENCED.findall(text), key=len, default=text).strip("\n")
        return code if CODE_START.search(code) and len(code) <= MAX_CODE_CHARACTERS else None

    task, written = search.task, search.own(Written)
    words = {
        "data": task.data_format,
        "actions": clipped(", ".join(map(repr, experience.actions)), 2000),
        "goal": repr(task.goal_as_data()),
        "examples": "\n".join(map(str, experience.records[:EXAMPLES])),
        "edit": _instruction(search, parent, edit),
    }
    question = Question("simulator", None)
    asked = request(search, parent, search.root, "simulator", question, None, **words)
    [code] = consult(search, "policy", [asked], read, lambda x: count(x.count("\n") + 1, "line"))
    node = derive_text(search, [parent], f"program {len(written) + 1}", code) if code else None
    if node:
        settled = written[parent].settled if parent in written else 0
        written[node] = Program(edit, settled + (NEW_LINES if edit == WRITE_ON else 0))
    says = WorldModel.WROTE(wrote=bool(node), node=search.name(node or parent))
    yield search.step("expand", [node or parent], says)
    return node


def test_and_back_up(
    search: Search, node: Node, experience: Experience, seconds: float
) -> Steps[None]:
    program, records = search.own(Written)[node], experience.records
    if node.status == "pruned":
        return
    source = experience.testing(str(node.text))
    wrong = Services(search, node).report(source, list[tuple[int, str]], seconds)
    if isinstance(wrong, str):
        program.fault = f"It crashed: {wrong}."
        search.update(node, status="dead")
        says = WorldModel.CRASHED(node=search.name(node), error=wrong)
    else:
        faults = {place: said for place, said in wrong if 0 <= place < len(records)}
        for place, said in [*faults.items()][:1]:
            program.fault = f"The truth is that {records[place]}, but {said}."
        right = len(records) - len(faults)
        search.update(node, reward=(score := right / len(records) if records else 1.0))
        for above in node.path():
            Q = updated_Q(above.value or 0, score, above.visits + 1)
            search.update(above, value=round(Q, 9), visits=above.visits + 1)
        says = WorldModel.TESTED(node=search.name(node), right=right, moves=len(records))
    yield search.step("backup", [node], says)


def plan_in_the_best(search: Search, experience: Experience, seconds: float) -> Result:
    if is_goal(search, search.root):
        return search.root
    working = [n for n in search.own(Written) if n.reward is not None and n.status != "pruned"]
    if not working:
        search.stop(Ending.FAILURE, Programs.NONE_RAN())
        return None
    best = max(working, key=lambda node: (node in search.forced, node.reward))
    source, actions = experience.planning(str(best.text)), experience.actions
    found = Services(search, best).report(source, list[int] | None, seconds)
    if isinstance(found, str) or not found or not all(0 <= n < len(actions) for n in found):
        error = found if isinstance(found, str) else ""
        yield search.step("simulate", [best], WorldModel.UNPLANNED(node=best.action, error=error))
        search.stop(Ending.FAILURE, WorldModel.NO_PLAN())
        return None
    end = extend_by(search, search.root, [Move(actions[place], None) for place in found])
    yield search.step("simulate", [end], WorldModel.PLANNED(node=best.action, moves=len(found)))
    return end


METHODS = [
    Method(
        name="code-world-model",
        title="Code world model",
        summary="MCTS searches for a program that simulates the task, and scores each program on "
        "recorded moves. A plan is then found with the best program, and executed in the real "
        "environment.",
        family="Search over programs",
        position=195,
        citation="Generating Code World Models with Large Language Models Guided by Monte Carlo "
        "Tree Search (2024)",
        link="https://arxiv.org/abs/2405.15383",
        differs="The three edits are those of the authors' GIF-MCTS. A program that crashes is "
        "fixed at once, up to three times. An untried edit gets the mean score of its kind, "
        "whereas the authors learn a predictor. The plan comes from breadth-first search, not "
        "from MCTS. The recorded moves are random ones.",
        unconfirmed="Their selection formula and their constants were not compared with ours.",
        home="blocksworld",
        tasks=("blocksworld", "grid"),
        algorithm=code_world_model,
        settings=WorldSettings,
        display=lambda spec: {"label": "action"},
        swappable=(),
        branches=False,
        writes="programs",
        value_name="Q",
        traits=(Trait.DERIVED,),
        round=("program", "backup"),
        formulas=(upper_bound,),
        symbols={"edit": "continue from its first lines, improve a prediction, or fix a crash"},
    )
]
