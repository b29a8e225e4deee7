// A lesson's runs in lockstep. Play goes on to the next stop.

import { tick } from "../controls/flags.js";
import { modelText, STATUS_WORDS } from "../controls/header.js";
import { ICONS } from "../controls/transport.js";
import { changeDetector, el, fill, icon, iconButton, shrinkToFit } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { ranking } from "../core/theme.js";
import { MapView } from "../tree/grid_map.js";
import { TreeView } from "../tree/tree.js";

export const SIDE_COLOURS = ["#0072b2", "#e69f00"];
// A stretch between stops is slow enough to follow, unless that would take longer than this.
const [STEP_MS, STRETCH_MS] = [550, 7000];

class Lane {
  /** @type {number | null} */
  selected = null;
  #title = el("header");
  #sentence = el("p.told");
  #key = el("span.hint");
  #tree;
  #map;
  #changed = changeDetector();
  element;

  /** @param {() => void} redraw */
  constructor(redraw) {
    const select = (/** @type {number | null} */ id) => {
      this.selected = id;
      redraw();
    };
    this.#tree = new TreeView(select);
    this.#map = new MapView(select);
    const views = el(".views", {}, this.#tree.element, this.#map.element);
    this.element = el(
      "section.panel.lane",
      {},
      this.#title,
      views,
      el("footer", {}, this.#sentence, this.#key),
    );
  }

  /**
   * @param {import("../compare/stored_run.js").StoredRun} side
   * @param {number} which
   * @param {Scene["theme"]} theme
   * @param {unknown} layout changes when the views must be drawn again
   */
  update({ timeline, source, run, setting }, which, theme, layout) {
    if (!this.#changed(timeline, timeline.cursor, this.selected, theme, layout)) return;
    const selected = timeline.nodes[this.selected ?? -1] ?? null;
    const rank = ranking(timeline.nodes, setting.display.lower_is_better);
    const scene = { timeline, source, run, selected, rank, theme, ...setting };
    this.#map.update(scene);
    const past = timeline.steps.slice(0, timeline.cursor + 1);
    const calls = past.reduce((sum, { change }) => sum + (change.calls?.length ?? 0), 0);
    const cost = run.status === "solved" && run.cost !== null ? ` at cost ${number(run.cost)}` : "";
    const outcome = `${STATUS_WORDS[run.status] ?? run.status}${cost}`;
    fill(
      this.#title,
      el("strong.side", { style: `--mark:${SIDE_COLOURS[which]}` }, "AB"[which]),
      el("b", {}, run.name || setting.display.method_title),
      el(`span.chip${run.simulated ? ".warn" : ""}`, { title: run.model }, modelText(run)),
      el(
        "span.outcome",
        {},
        el("span.totals", {}, count(calls, "call")),
        timeline.cursor === timeline.head &&
          el(`span.chip.status.status-${run.status}`, {}, outcome),
      ),
    );
    this.#sentence.textContent = timeline.step.why.sentence;
    const { value_name: value, lower_is_better: low } = setting.display;
    const figure = timeline.nodes.some(({ h }) => h !== null) ? "h" : value;
    this.#key.textContent = value
      ? `Numbers: ${this.#map.element.clientWidth ? figure : value}. Brighter: ${low ? "lower" : "higher"} ${value}.`
      : "";
    this.#tree.update(scene);
  }

  fit() {
    shrinkToFit(this.#sentence);
  }
}

export class SideBySide {
  /** @type {import("../compare/stored_run.js").StoredRun[]} */
  sides = [];
  /** @type {Flag[]} */
  stops = [];
  position = 0;
  last = 0;
  playing = false;
  #timer = 0;
  #lanes;
  #play = el("button.play", { onclick: () => this.toggle() });
  #scrubber = el("input", { type: "range", min: 0, ariaLabel: "Step" });
  #ticks = el(".flags");
  #place = el("span.position");
  #wordChanged = changeDetector();
  transport = el(
    ".transport",
    // Until the runs have come, a click on it would be lost.
    { hidden: true },
    iconButton("First step", "Home", ICONS.first, () => this.seek(0)),
    iconButton("Step back", "←", ICONS.back, () => this.seek(this.position - 1)),
    this.#play,
    iconButton("Step forward", "→", ICONS.forward, () => this.seek(this.position + 1)),
    iconButton("Last step", "End", ICONS.last, () => this.seek(this.last)),
    el(".scrubber", {}, this.#scrubber, this.#ticks),
    this.#place,
  );
  element;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#lanes = [new Lane(onChange), new Lane(onChange)];
    this.element = el(".lanes", {}, ...this.#lanes.map((lane) => lane.element));
    this.#scrubber.oninput = () => this.seek(Number(this.#scrubber.value));
  }

  /**
   * @param {import("../compare/stored_run.js").StoredRun[]} sides
   * @param {Flag[]} stops by the steps of the last side
   */
  load(sides, stops) {
    this.sides = sides;
    this.transport.hidden = false;
    this.last = Math.max(...sides.map(({ timeline }) => timeline.head));
    this.stops = stops;
    const ticks = this.stops.map(({ step, title, sentence }) =>
      tick("flag", step / (this.last || 1), title || sentence, () => this.seek(step)),
    );
    fill(this.#ticks, ...ticks);
    this.seek(0);
  }

  /** @param {number} direction */
  nextStop(direction) {
    const ahead = this.stops.filter(({ step }) => (step - this.position) * direction > 0);
    return ahead.at(direction > 0 ? 0 : -1)?.step ?? (direction > 0 ? this.last : 0);
  }

  /** @param {number} position */
  seek(position) {
    clearInterval(this.#timer);
    this.playing = false;
    this.#moveTo(position);
  }

  /** @param {number} position */
  #moveTo(position) {
    this.position = Math.max(0, Math.min(position, this.last));
    const stop = this.stops.find((each) => each.step === this.position);
    this.#lanes.forEach((lane, which) => {
      lane.selected = which === this.sides.length - 1 ? (stop?.node ?? null) : null;
    });
    this.#onChange();
  }

  toggle() {
    if (this.playing) return this.seek(this.position);
    const from = this.position === this.last ? 0 : this.position;
    this.position = from;
    const [to, began] = [this.nextStop(1), performance.now()];
    const pace = Math.min(STEP_MS, STRETCH_MS / (to - from));
    const move = () => {
      const due = from + 1 + Math.floor((performance.now() - began) / pace);
      if (due >= to) this.seek(to);
      else this.#moveTo(due);
    };
    this.playing = true;
    this.#timer = setInterval(move, Math.max(pace / 4, 50));
    move();
  }

  /**
   * @param {Scene["theme"]} theme
   * @param {unknown} layout
   */
  draw(theme, layout) {
    const word = this.playing ? "Pause" : this.position === this.last ? "Replay" : "Play";
    if (this.#wordChanged(word))
      fill(this.#play, icon(ICONS[this.playing ? "pause" : "play"]), word);
    Object.assign(this.#scrubber, { max: this.last, value: this.position });
    this.#place.textContent = `step ${this.position} of ${this.last}`;
    this.#lanes.forEach((lane, which) => {
      const side = this.sides[which];
      lane.element.hidden = !side;
      side?.timeline.seek(this.position);
      if (side) lane.update(side, which, theme, layout);
    });
    for (const lane of this.#lanes) lane.fit();
  }
}
