"""DVTS and particle filtering: cases worked by hand, and the authors' library as a peer."""

import math
import random
from collections import Counter
from itertools import cycle

import pytest
from scipy.stats import chi2_contingency

import searchlens
from engine.methods import particle_filter
from engine.record.calls import Reply
from engine.runner.execution import InMemory
from searchlens.running.create import make_spec
from tests.engine.methods.frameworks.cases import PROBLEM, by_action, last_step, of_phase
from tests.stand_in import with_odds
from tests.support import scripted

pytestmark = pytest.mark.usefixtures("in_bulk")


def playing(first_steps, rewards):
    """Only the step "c is 3" leads to the right answer."""
    first = cycle(first_steps)

    def answer(prompt):
        step = last_step(prompt)
        if "(A) Correct" in prompt:
            return with_odds("A", {"A": rewards[step], "B": 1 - rewards[step]})
        return f"Answer: {7 if step == 'c is 3' else 1}" if step else next(first)

    return answer


REWARDS = {"a is 1": 0.9, "b is 2": 0.8, "c is 3": 0.5, "d is 4": 0.2}
REWARDS |= {"Answer: 1": 0.3, "Answer: 7": 0.6}


def test_dvts_keeps_a_subtrees_best_step_though_a_beam_would_drop_it(server):
    problem = (server, "word-problem", PROBLEM)
    steps = [*REWARDS][:4]
    run = scripted(*problem, "dvts", playing(steps, REWARDS), subtrees=2, breadth=2)
    status = by_action(run, "status")
    assert [status[step] for step in steps] == ["expanded", "pruned", "expanded", "pruned"]
    assert run.summary()["status"] == "solved"
    beam = scripted(*problem, "beam-llm", playing(steps, REWARDS), width=2, breadth=4, weight=1)
    assert beam.summary()["status"] == "failed"


def test_dvts_lets_two_subtrees_take_the_same_step(server):
    answer = playing(["c is 3", "d is 4"], REWARDS)
    run = scripted(server, "word-problem", PROBLEM, "dvts", answer, subtrees=2, breadth=2)
    assert [step.why.rows[0].label for step in of_phase(run, "prune")[:2]] == ["c is 3"] * 2


def test_a_particles_weight_is_the_odds_of_its_reward(server):
    answer = playing(["b is 2", "c is 3", "c is 3", "d is 4"], REWARDS)
    run = scripted(server, "word-problem", PROBLEM, "particle-filter", answer, particles=4)
    [drawn] = of_phase(run, "prune")[0].change.events
    # Odds of 4, twice 1, and 1/4. By the rewards themselves, c would lead.
    assert drawn.weights == pytest.approx([4 / 6.25, 2 / 6.25, 0.25 / 6.25])
    assert sum(drawn.copies) == 4


# A toy problem: three steps, each good or bad by a toss, and a reward that counts the good ones.
LENGTH, PARTICLES, RUNS = 3, 3, 500


def reward_of(text):
    return 0.5 + 0.15 * (text.count("is good") - text.count("is bad"))


def next_step(text, rng):
    made = text.count("is good") + text.count("is bad")
    step = f"part {made} is {rng.choice(['good', 'bad'])}"
    return f"Answer: {step}" if made == LENGTH - 1 else step


class Toy:
    remote = False

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def complete(self, request, key, wait):
        text = " ".join(entry.action for entry in request.question.state)
        if request.question.kind != "correctness":
            return Reply(next_step(text, self.rng), "stop")
        odds = {"A": math.log(reward_of(text)), "B": math.log(1 - reward_of(text))}
        return Reply("A", "stop", logprobs=[odds])


def ours():
    goods = Counter()
    for seed in range(RUNS):
        spec = make_spec(
            "custom", "Count.", "particle-filter", "sim", seed, {"particles": PARTICLES}
        )
        search = InMemory(spec, connect=lambda name, role, toy=Toy(seed): toy)  # noqa: B008
        list(search)
        goods[str(search.outcome.solution).count("is good")] += 1
    return goods


def theirs():
    its_hub = pytest.importorskip("its_hub.core.algorithms.particle_gibbs")
    rng = random.Random(0)

    class Model:
        async def agenerate(self, conversations, **_):
            texts = (" ".join(message.content for message in each) for each in conversations)
            return [{"role": "assistant", "content": next_step(text, rng)} for text in texts]

    class Rewards:
        async def ascore(self, prompt, texts):
            return list(map(reward_of, texts))

    steps = its_hub.StepGeneration(max_steps=LENGTH, step_token="\n", stop_token="Answer")
    search = its_hub.ParticleFiltering(steps, Rewards())
    random.seed(0)
    answers = (search.infer(Model(), "Count.", PARTICLES)["content"] for _ in range(RUNS))
    return Counter(answer.count("is good") for answer in answers)


def test_the_particle_filter_agrees_with_its_hub_and_other_weights_do_not(monkeypatch):
    def likeness(one, other):
        rows = [[each[0] + each[1], each[2], each[3]] for each in (one, other)]
        return chi2_contingency(rows).pvalue

    peer = theirs()
    assert likeness(ours(), peer) > 0.05
    monkeypatch.setattr(particle_filter, "odds", lambda reward: reward)
    assert likeness(ours(), peer) < 0.01


def test_a_wrong_outcome_is_blamed_on_the_subtrees_that_gave_it():
    problem = searchlens.generate("sub-questions", 1, 20207)[0]
    run = searchlens.run("sub-questions", problem, method="dvts", model="sim:0.85", seed=20207)
    found = searchlens.why(run, fix=True)
    assert "6 * 16? → 97" in found["explanation"]
    # Four subtrees asked. Two were told 97, one 95 and one 86.
    assert found["fix"] == "a right reply to calls 17, 19"
