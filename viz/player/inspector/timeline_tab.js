// Another program's calls in the order that they came, with nothing guessed.

import { changeDetector, el, fill } from "../core/dom.js";
import { count } from "../core/format.js";

const STEPS_PER_PAGE = 50;
const SHOWN = 160;

const oneLine = (/** @type {string} */ text) => text.trim().replace(/\s+/g, " ");

export class TimelineTab {
  #list = el("ol.calls-in-order");
  #pages = el(".pages");
  element = el(".tab", {}, this.#pages, this.#list);
  #changed = changeDetector();
  #moved = changeDetector();
  #page = 0;
  #latest = 0;
  #onSeek;

  /** @param {(step: number) => void} onSeek */
  constructor(onSeek) {
    this.#onSeek = onSeek;
  }

  /** @param {Scene} scene */
  async update(scene) {
    const { source, timeline, run } = scene;
    if (this.#moved(source, timeline.cursor))
      this.#page = Math.floor(timeline.cursor / STEPS_PER_PAGE);
    const first = this.#page * STEPS_PER_PAGE;
    const last = Math.min(first + STEPS_PER_PAGE - 1, timeline.head);
    if (this.#changed(source, first, last)) {
      const ticket = ++this.#latest;
      const calls = await source.calls({ first, last }).catch(() => []);
      if (ticket !== this.#latest) return;
      const turn = (/** @type {number} */ by, /** @type {string} */ name) => {
        const onclick = () => {
          this.#page += by;
          this.update(scene);
        };
        const hidden = by < 0 ? !first : last === timeline.head;
        return el("button.quiet", { onclick, hidden }, name);
      };
      const part = timeline.head < STEPS_PER_PAGE ? "" : `: steps ${first} to ${last}`;
      const said = el("p.hint", {}, `${count(run.calls, "call")}, in order${part}.`);
      fill(this.#pages, said, turn(-1, "Earlier"), turn(1, "Later"));
      fill(this.#list, ...calls.map((call) => this.#row(call)));
    }
    for (const row of this.#list.children)
      row.ariaCurrent = String(Number(row.dataset.step) === timeline.cursor);
    this.#list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Call} call */
  #row(call) {
    // Prompts differ at their ends.
    const prompt = oneLine(call.prompt?.slice(-SHOWN) ?? "");
    const row = el(
      "li",
      {},
      el(
        "button",
        { onclick: () => this.#onSeek(call.step), title: "Go to this call" },
        el("span.muted", {}, call.id),
        el("span.asked", {}, el("bdi", {}, prompt)),
        el("span.replied", {}, oneLine(call.reply.slice(0, SHOWN)) || "(empty)"),
      ),
    );
    row.dataset.step = String(call.step);
    return row;
  }
}
