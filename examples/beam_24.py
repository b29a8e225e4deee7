"""A beam search for the Game of 24. It uses the openai package, and knows nothing of SearchLens."""

import os
import re
import sys

import openai

WIDTH = 2
model, puzzle = sys.argv[1:]
client = openai.OpenAI(api_key=os.environ.get("OPENAI_API_KEY", "none"))


def ask(prompt):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model=model, messages=messages).choices[0].message.content


def numbers_left(steps):
    return re.search(r"left: (.*)\)", steps[-1])[1] if steps else puzzle


def propose(steps):
    form = "List possible next steps, one on each line, in the form: a + b = c (left: c d e)"
    reply = ask(f"Numbers: {numbers_left(steps)}\nThe goal is 24. {form}")
    return [[*steps, line] for line in reply.splitlines() if re.search(r"left: .*\)", line)]


def score(steps):
    question = "Can the numbers left still make 24? Reply with a score from 1 to 10."
    found = re.search(r"\d+", ask(f"Last step: {steps[-1]}\n{question}"))
    return int(found[0]) if found else 0


beam = [[]]
for _ in range(3):
    children = [child for steps in beam for child in propose(steps)]
    beam = sorted(children, key=score, reverse=True)[:WIDTH]
print("\n".join(beam[0]) if beam else "No answer")
