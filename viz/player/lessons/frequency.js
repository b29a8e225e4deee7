// How often a lesson's effect appears at each position of its dial. It fills in as seeds are played.

import { changeDetector, el } from "../core/dom.js";
import { LineChart } from "../core/line_chart.js";
import { SIDE_COLOURS } from "./side_by_side.js";

const POLL_MS = 1500;
const MEASURES = {
  solved: "solved",
  cost: "mean cost",
  calls: "mean calls",
  expanded: "mean expansions",
};

export class FrequencyView {
  #effect = new LineChart("How often the effect appears");
  #measure = new LineChart("The two methods compared");
  #words = el("p.hint", { role: "status" });
  element = el(
    ".frequency",
    { hidden: true },
    this.#effect.element,
    this.#measure.element,
    this.#words,
  );
  /** @type {Frequency | null} */
  #found = null;
  #position = "";
  /** @type {string | null} the map that is counted; empty for the lesson's own */
  #input = null;
  #counts = 0;
  #changed = changeDetector();
  #lesson;
  #source;

  /**
   * @param {LessonData} lesson
   * @param {LessonSource} source
   */
  constructor(lesson, source) {
    this.#source = source;
    this.#lesson = lesson;
  }

  /**
   * @param {string} position
   * @param {string} input
   */
  show(position, input) {
    this.#position = position;
    if (this.#lesson.effect && input !== this.#input) {
      [this.#input, this.#found] = [input, { rows: [], done: false, problem: "" }];
      this.#poll(++this.#counts);
    }
    this.#draw();
  }

  /** @param {number} count which map's turn it was */
  async #poll(count) {
    const found = await this.#source.frequency(this.#input ?? "").catch(() => this.#found);
    if (count !== this.#counts) return;
    this.#found = found;
    this.#draw();
    if (this.#found?.done) return;
    // Only what is on screen keeps asking.
    const timer = setInterval(() => {
      if (!this.element.parentElement?.clientWidth) return;
      clearInterval(timer);
      if (count === this.#counts) this.#poll(count);
    }, POLL_MS);
  }

  #draw() {
    const position = this.#position;
    if (!this.#found) return;
    if (!this.#changed(position, this.#input, JSON.stringify(this.#found))) return;
    const { rows, done, problem } = this.#found;
    const { dial, effect, measure } = this.#lesson;
    this.element.hidden = done && !rows.length && !problem;
    const labels = dial?.values ?? [""];
    const axis = { labels, across: dial?.name ?? "", current: labels.indexOf(position) };
    /** @type {import("../core/line_chart.js").Series["points"]} */
    const bars = rows.map(({ shown, seeds, low, high }, x) => [x, shown / seeds, low, high]);
    const series = { name: effect ?? "", colour: "#c2409a", points: bars };
    this.#effect.draw({ ...axis, shares: true, series: [{ ...series, look: "bars" }] });
    this.#measure.draw({
      ...axis,
      shares: measure === "solved",
      series: SIDE_COLOURS.map((colour, side) => ({
        name: `${"AB"[side]}: ${MEASURES[measure]}`,
        colour,
        points: rows.map(({ runs }, x) => [x, runs[side][measure]]),
      })),
    });
    const here = rows.find((row) => row.dial === position);
    const where = this.#input ? "On your map, at this setting" : "At this setting";
    const told = here ? `${where} it happens on ${here.shown} of ${here.seeds} seeds.` : "";
    const caveat = "Any model is simulated.";
    this.#words.textContent =
      problem || `${told} ${done ? "Whiskers are 95% intervals." : "Counting…"} ${caveat}`;
  }
}
