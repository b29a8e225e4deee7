// An exported lesson. Its runs open in the player, on the same page.

import { LessonView } from "../lessons/lesson.js";
import { replayOf } from "./replay.js";

/**
 * @param {HTMLElement} page
 * @param {import("./held.js").File} file
 * @param {import("./held.js").HeldLesson} lesson
 */
export function showLesson(page, file, { data, start, opened, frequency, files }) {
  /** @type {LessonSource} */
  const source = {
    open: async ({ dial }) => opened[dial ?? start],
    frequency: async () => frequency,
    run: (id) => file.sources[file.runs.findIndex(({ summary }) => summary.id === id)],
  };
  const back = () => {
    page.replaceChildren(view.element);
    view.element.focus({ preventScroll: true });
    view.draw();
  };
  const replay = replayOf(file, { text: "‹ Back to the lesson", href: "#", onclick: back });
  const view = new LessonView(data, source, (what, /** @type {any} */ where) => {
    if (what === "lesson") return location.assign(files[where.name]);
    page.replaceChildren(replay.element);
    replay.open(where.id, where.step, what === "practice");
  });
  document.addEventListener("keydown", (event) => view.onKey(event), true);
  addEventListener("resize", () => view.draw());
  back();
}
