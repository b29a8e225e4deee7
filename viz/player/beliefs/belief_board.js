// The stage of the Beliefs page: the floor plan, the entropy curves, and belief over time.

import { changeDetector, el, fill } from "../core/dom.js";
import { number } from "../core/format.js";
import { beliefGrid } from "./belief_grid.js";
import { entropyCurves, OVERLAY_COLOURS } from "./entropy_curves.js";
import { floorPlan } from "./floor_plan.js";

export class BeliefBoard {
  #reveal = el("input", { type: "checkbox", onchange: () => this.#draw() });
  #sought = el("b");
  #verdict = el("span.verdict");
  #key = el(".key");
  #plan = el(".plot");
  #curves = el(".plot");
  #grid = el(".plot");
  element = el(
    ".board",
    { hidden: true },
    el(
      "section.panel",
      { ariaLabel: "Floor plan" },
      el("header", {}, this.#sought, el("label", {}, this.#reveal, "Reveal")),
      this.#plan,
    ),
    el(
      "section.panel",
      { ariaLabel: "Entropy" },
      el("header", {}, el("b", {}, "Entropy, in nats")),
      this.#curves,
      this.#key,
    ),
    el(
      "section.panel",
      { ariaLabel: "Belief over time" },
      el("header", {}, el("b", {}, "Belief over time"), this.#verdict),
      this.#grid,
    ),
  );
  /** @type {Scene | null} */
  #scene = null;
  /** @type {{ source: Scene["source"], survey: Survey } | null} */
  #own = null;
  /** @type {Survey[]} */
  #others = [];
  #overlayTicket = 0;
  #fetching = false;
  #grew = changeDetector();
  #onSeek;

  /** @param {(step: number) => void} onSeek */
  constructor(onSeek) {
    this.#onSeek = onSeek;
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** @param {Scene["source"][]} sources the other runs whose curves are drawn */
  async overlay(sources) {
    const ticket = ++this.#overlayTicket;
    const surveys = await Promise.all(sources.map((each) => each.beliefs().catch(() => [])));
    if (ticket !== this.#overlayTicket) return;
    this.#others = surveys.flat();
    this.#draw();
  }

  /** @param {Scene} scene */
  update(scene) {
    this.#scene = scene;
    if (this.element.hidden) return;
    this.#refresh();
    this.#draw();
  }

  /** A live run grows faster than it can be judged, so only one request is out at a time. */
  async #refresh() {
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#scene && this.#grew(this.#scene.source, this.#scene.timeline.head)) {
      const { source } = this.#scene;
      const survey = await source.beliefs().catch(() => null);
      if (survey) this.#own = { source, survey };
      this.#draw();
    }
    this.#fetching = false;
  }

  #draw() {
    if (!this.#scene || this.#own?.source !== this.#scene.source || !this.element.clientWidth)
      return;
    const { timeline } = this.#scene;
    const { survey } = this.#own;
    const held = survey.frames.flatMap((frame) => {
      const belief = timeline.steps[frame.step]?.change.belief;
      return belief ? { frame, belief } : [];
    });
    const now = held.findLast(({ frame }) => frame.step <= timeline.cursor);
    const view = { survey, held, now, cursor: timeline.cursor, reveal: this.#reveal.checked };
    this.#sought.textContent = !now
      ? "The agent is not looking for anything yet"
      : `${now.belief.found ? "Found" : "Looking for"} the ${now.belief.target}`;
    this.#explain(view);
    fill(this.#plan, floorPlan(view));
    fill(this.#curves, entropyCurves(view, this.#others, this.#curves, this.#onSeek));
    fill(this.#grid, beliefGrid(view, this.#grid, this.#onSeek));
  }

  /** @param {BeliefView} view */
  #explain({ survey, held, now }) {
    /** @type {(kind: string, text: string, colour?: string) => HTMLElement} */
    const entry = (kind, text, colour = "") => {
      const mark = el(`i.stroke.stroke-${kind}`);
      mark.style.color = colour;
      return el("span", { title: text }, mark, el("span", {}, text));
    };
    fill(
      this.#key,
      entry("own", survey.label),
      held.some(({ frame }) => frame.posterior) && entry("exact", "exact posterior"),
      held.some(({ frame }) => frame.confident_error) && entry("error", "confident error"),
      ...this.#others.map(({ label }, i) => entry("own", label, OVERLAY_COLOURS[i])),
    );
    const frame = now?.frame;
    const divergence = frame?.divergence ?? null;
    const title = frame?.posterior
      ? "Its entropy fell below the exact posterior's, while its belief moved away from that posterior"
      : "Its entropy fell, and so did its belief in the right place";
    fill(
      this.#verdict,
      frame?.confident_error &&
        el("span.chip.warn", { title }, "Confident error: more certain, but more wrong"),
      frame &&
        el(
          "span.muted",
          { title: "Jensen-Shannon divergence, from 0 to 0.69 nats" },
          divergence === null ? "No exact posterior here" : `Divergence ${number(divergence)}`,
        ),
    );
  }
}
