// Prints, for each run on stdin, its practice questions and the answers that they accept.

import { readFileSync } from "node:fs";
import { Timeline } from "../../viz/player/core/timeline.js";
import { markBackup, markChoice, picksWanted } from "../../viz/player/practice/marking.js";
import { questionsOf } from "../../viz/player/practice/questions.js";

const MAX_OPTIONS = 12;

const subsets = (ids, size) =>
  size ? ids.flatMap((id, i) => subsets(ids.slice(i + 1), size - 1).map((s) => [id, ...s])) : [[]];

function accepted(question) {
  if (question.kind === "backup")
    return [-0.02, 0, 0.02].map((off) => markBackup(question, question.after + off).right);
  const [ids, size] = [question.options.map(({ id }) => id), picksWanted(question)];
  if (size > 1 && ids.length > MAX_OPTIONS) return null;
  return subsets(ids, size).filter((picked) => markChoice(question, picked).right);
}

const found = [];
for (const { steps, display, settings } of JSON.parse(readFileSync(0))) {
  const timeline = new Timeline();
  timeline.append(steps);
  timeline.seek(0);
  const questions = await questionsOf(timeline, null, display, settings, 0);
  found.push(questions.map((question) => ({ ...question, accepted: accepted(question) })));
}
console.log(JSON.stringify(found));
