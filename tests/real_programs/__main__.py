import json
import os
import subprocess
import sys
from pathlib import Path

import searchlens
from tests.real_programs.tree_log import LoggedModel, score
from tests.stand_in import StandIn, completion

PACKAGES = {
    "tot": ["tree-of-thoughts-llm"],
    "lg": ["langgraph", "langchain", "langchain-openai"],
    "dspy": ["dspy"],
}
TOT = """
import argparse, sys
from tot.methods.bfs import solve
from tot.tasks.game24 import Game24Task

args = argparse.Namespace(
    backend=sys.argv[1], temperature=0.7, method_generate="propose", method_evaluate="value",
    method_select="greedy", n_evaluate_sample=int(sys.argv[2]), n_select_sample=int(sys.argv[3]),
)
task = Game24Task()
for index in map(int, sys.argv[4:]):
    best = solve(args, task, index, to_print=False)[0][0]
    print(best, "right" if task.test_output(index, best)["r"] else "wrong")
"""
LANGGRAPH = '''
import sys
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

def times(a: int, b: int) -> int:
    """Multiplies two numbers."""
    return a * b

agent = create_agent(ChatOpenAI(model=sys.argv[1]), [times])
print(agent.invoke({"messages": [("user", "What is 4 times 6?")]})["messages"][-1].content)
'''
DSPY = """
import dspy
dspy.configure(lm=dspy.LM("openai/m", cache=False))
print(dspy.ChainOfThought("question -> answer")(question="What is 4 times 6?").answer)
"""
NODE = """
import OpenAI from "openai";
const messages = [{ role: "user", content: "What is 4 times 6?" }];
const reply = await new OpenAI().chat.completions.create({ model: "m", messages });
console.log(reply.choices[0].message.content);
"""
FIELDS = "<plan>\nI multiply.\n</plan>\n\n<answer>\n{}\n</answer>"


def install(folder):
    for name, packages in PACKAGES.items():
        if not (folder / name).exists():
            subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
            subprocess.run([folder / name / "bin/pip", "install", "-q", *packages], check=True)
    if not (folder / "node").exists():
        subprocess.run(["npm", "install", "--prefix", folder / "node", "openai"], check=True)


def poor_at_sums(prompt, body):
    if "input" in body:
        # DSPy speaks the Responses API.
        parts = [{"type": "output_text", "text": FIELDS.format(20)}]
        output = [{"type": "message", "role": "assistant", "content": parts}]
        return {"id": "1", "model": "m", "status": "completed", "output": output}
    whole = completion("It is 20.")
    message = whole["choices"][0]["message"]
    if body["messages"][-1]["role"] == "tool":
        message["content"] = f"It is {prompt}."
    elif body.get("tools"):
        called = {"name": "times", "arguments": '{"a": 4, "b": 5}'}
        message |= {
            "content": None,
            "tool_calls": [{"id": "1", "type": "function", "function": called}],
        }
    whole["choices"][0]["index"] = 0
    return whole | {"id": "1", "model": "m", "object": "chat.completion", "created": 1}


def try_out(name, command, answer, expect, edit):
    server = StandIn()
    server.answer = answer
    run = searchlens.record(command, base_url=server.url, expect=expect, name=name)
    branch = searchlens.branch(run, replies=edit(searchlens.show(run)["call_log"]))
    server.stop()
    ends = [each.summary() for each in (run, branch)]
    assert ends[0]["status"] != ends[1]["status"], ends
    assert searchlens.verify(run)["identical"] and searchlens.verify(branch)["identical"]
    said = [f"{end['status']} in {end['calls']} calls ({end['new_calls']} bought)" for end in ends]
    print(f"== {name}: {said[0]}; its branch {said[1]}; both verify with no server.")


def main(folder, log):
    def script(environment, source):
        (path := folder / f"run_{environment}.py").write_text(source)
        return [folder / environment / "bin/python", path]

    folder.mkdir(exist_ok=True)
    install(folder)
    os.environ |= {"OPENAI_API_KEY": "the-stand-ins-key", "SEARCHLENS_DB": str(folder / "runs.db")}
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    tot = [*script("tot", TOT), "gpt-4", "3", "5"]

    (server := StandIn()).answer = LoggedModel(log)
    run = searchlens.record([*tot, *(str(x["idx"]) for x in log)], base_url=server.url)
    total, placed, right = score(log, searchlens.show(run))
    print(f"== Of {total} nodes, {placed} have their parent, and {right} their verdicts too.")

    def spoil_the_answers(calls):
        answers = [call for call in calls if call["reply"].startswith("Answer:")]
        return {call["id"]: "Answer: 4 + 5 + 6 + 10 = 24" for call in answers}

    first, judge = [*tot, str(log[0]["idx"])], LoggedModel(log[:1])
    try_out("Tree of Thoughts", first, judge, "right", spoil_the_answers)
    call = '[tool call] times {"a": 4, "b": 6}'
    try_out("LangGraph", [*script("lg", LANGGRAPH), "m"], poor_at_sums, "24", lambda _: {1: call})
    try_out("DSPy", script("dspy", DSPY), poor_at_sums, "24", lambda _: {1: FIELDS.format(24)})
    (node := folder / "node/run.mjs").write_text(NODE)
    try_out("Node", ["node", node], poor_at_sums, "24", lambda _: {1: "It is 24."})


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), json.loads(Path(sys.argv[2]).read_text()))
