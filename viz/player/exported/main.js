// An exported file: a replay or a lesson, on runs that the file itself holds.

import { resumePresenting } from "../controls/presenter.js";
import { explainTerms } from "../core/glossary.js";
import { unpack } from "./held.js";
import { showLesson } from "./lesson.js";
import { replayOf } from "./replay.js";

async function start() {
  const file = await unpack();
  resumePresenting();
  explainTerms(file.glossary);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => dispatchEvent(new Event("resize"));
  const page = /** @type {HTMLElement} */ (document.querySelector("main"));
  if (file.lesson) return showLesson(page, file, file.lesson);
  const replay = replayOf(file, file.home ? { text: "‹ All runs", href: file.home } : null);
  page.append(replay.element);
  replay.open(file.first.run, file.first.step);
}

export function showExportedFile() {
  start().catch((error) => {
    document.body.textContent = `This replay cannot be opened (${error}). It needs a browser from 2023 or later, and the whole file.`;
  });
}
