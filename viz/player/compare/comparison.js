// Two runs on one scrubber: side by side, or merged in one tree.

import { el, fill } from "../core/dom.js";
import { fitToWindow, loadStylesAndTree, whenPageShifts } from "../core/embedding.js";
import { label, valueText } from "../core/format.js";
import { Source } from "../core/source.js";
import { ranking, themeOf } from "../core/theme.js";
import { Timeline } from "../core/timeline.js";
import { fillColourLegend } from "../tree/legend.js";
import { TreeView } from "../tree/tree.js";
import { StoredRun } from "./stored_run.js";

const COLOURS = {
  "only in A": "#0072b2",
  "only in B": "#e69f00",
  "another state, value or status": "#cc79a7",
};

/**
 * Nodes are the same if the same moves lead to the same state. They are numbered in the order of
 * their making, so those made by any position come first.
 * @param {StoredRun[]} sides
 */
function pairNodes(sides) {
  /** @type {{ position: number, parent: number | null, sources: number[], ids: (number | undefined)[] }[]} */
  const pairs = [];
  /** @type {Map<string, number[]>} */
  const byWay = new Map();
  /** @type {number[][]} */
  const merged = [[], []];
  for (let position = 0; sides.some(({ steps }) => position < steps.length); position++) {
    sides.forEach(({ timeline, steps }, which) => {
      for (const patch of timeline.steps[steps[position]]?.change.patches ?? []) {
        if (merged[which][patch.id] !== undefined) continue;
        const parent = merged[which][patch.parent ?? -1] ?? null;
        const sources = (patch.sources ?? []).flatMap((id) => merged[which][id] ?? []);
        const state = parent === null ? "" : patch.state;
        const way = JSON.stringify([parent, sources, patch.action, state]);
        const alike = byWay.get(way) ?? [];
        let id = alike.find((each) => pairs[each].ids[which] === undefined);
        if (id === undefined) {
          id = pairs.push({ position, parent, sources, ids: [] }) - 1;
          byWay.set(way, [...alike, id]);
        }
        pairs[id].ids[which] = patch.id;
        merged[which][patch.id] = id;
      }
    });
  }
  return { pairs, merged };
}

/**
 * @param {TreeNode | undefined} a
 * @param {TreeNode | undefined} b
 * @returns {keyof typeof COLOURS | null}
 */
function differenceOf(a, b) {
  if (!a || !b) return a ? "only in A" : "only in B";
  const same = a.state === b.state && a.status === b.status && Object.is(a.value, b.value);
  return same ? null : "another state, value or status";
}

class Comparison {
  merge = false;
  #scrubber = el("input", { type: "range", min: 0, value: 0, ariaLabel: "Step" });
  #position = el("span.position");
  #legend = el(".legend");
  #rings = el(
    ".legend.rings",
    {},
    ...Object.entries(COLOURS).map(([meaning, colour]) =>
      el("span", {}, el("i.mark", { style: `border:3px solid ${colour}` }), meaning),
    ),
  );
  #trees = [0, 1, 2].map((which) => new TreeView((id) => this.#select(which, id)));
  #captions = [el(".told"), el(".told")];
  /** @type {(number | null)[]} */
  #selected = [null, null, null];
  #panels = this.#trees.map((tree, which) =>
    el("section.panel.stage", {}, el(".views", {}, tree.element), which === 2 && this.#legend),
  );
  element;
  #sides;
  #pairing;

  /**
   * @param {StoredRun[]} sides
   * @param {number | null} parting the position at which they first differ
   */
  constructor(sides, parting) {
    this.#sides = sides;
    this.#pairing = pairNodes(sides);
    this.#scrubber.max = Math.max(...sides.map(({ steps }) => steps.length)) - 1;
    this.#scrubber.value = parting ?? this.#scrubber.max;
    this.#scrubber.oninput = () => this.draw();
    /** @type {(to: () => number) => () => void} */
    const seeking = (to) => () => {
      this.#scrubber.value = to();
      this.draw();
    };
    /** @type {(ariaLabel: string, sign: string, by: number) => HTMLElement} */
    const stepper = (ariaLabel, sign, by) =>
      el("button.outline", { ariaLabel, onclick: seeking(() => +this.#scrubber.value + by) }, sign);
    const toFirst = () => {
      this.#selectDifference(parting ?? 0);
      seeking(() => parting ?? 0)();
    };
    if (parting !== null) this.#selectDifference(parting);
    const first = { onclick: toFirst, disabled: parting === null };
    const fork = el("i.fork", { style: `--at:${(parting ?? 0) / (this.#scrubber.max || 1)}` });
    this.element = el(
      ".player.comparison",
      {},
      el(
        ".transport",
        {},
        stepper("Step back", "‹", -1),
        stepper("Step forward", "›", 1),
        el("button.outline", first, parting === null ? "No difference" : "First difference"),
        el(".scrubber", {}, this.#scrubber, parting !== null && fork),
        this.#position,
        this.#rings,
      ),
      ...this.#panels,
      ...this.#captions.map((caption) => el("section.panel.story", {}, caption)),
    );
  }

  /**
   * @param {number} which
   * @param {number | null} id
   */
  #select(which, id) {
    const { pairs, merged } = this.#pairing;
    const shared = id === null || which === 2 ? id : merged[which][id];
    const ids = shared === null ? [] : pairs[shared].ids;
    this.#selected = [ids[0] ?? null, ids[1] ?? null, shared];
    this.draw();
  }

  /**
   * How a node of one run differs from its twin in the other, as they now stand.
   * @param {number} which
   * @param {number} id
   */
  #difference(which, id) {
    const { ids } = this.#pairing.pairs[this.#pairing.merged[which][id]] ?? { ids: [] };
    const [a, b] = this.#sides.map(({ timeline }, side) => timeline.nodes[ids[side] ?? -1]);
    return a || b ? differenceOf(a, b) : null;
  }

  /**
   * On each side, a node that differs; or else the one that its step is about.
   * @param {number} position
   */
  #selectDifference(position) {
    for (const side of this.#sides) side.seek(position);
    const differing = this.#sides.map(
      ({ timeline }, which) =>
        timeline.step.change.patches?.find(({ id }) => this.#difference(which, id))?.id,
    );
    const { pairs, merged } = this.#pairing;
    const shared = differing.map((id, which) => merged[which][id ?? -1]);
    const pair = pairs[shared[0] ?? shared[1] ?? -1];
    const [a, b] = this.#sides.map(
      ({ timeline }, which) =>
        timeline.nodes[pair?.ids[which] ?? -1]?.id ??
        differing[which] ??
        (pair ? null : (timeline.focus[0]?.id ?? null)),
    );
    this.#selected = [a, b, merged[0][a ?? -1] ?? merged[1][b ?? -1] ?? null];
  }

  draw() {
    const position = Number(this.#scrubber.value);
    const theme = themeOf(this.element.parentElement);
    this.element.classList.toggle("sl-dark", theme.dark);
    this.#position.textContent = `step ${position} of ${this.#scrubber.max}`;
    const scenes = this.#sides.map((side, which) => {
      side.seek(position);
      const { timeline, source, run, setting } = side;
      const selected = timeline.nodes[this.#selected[which] ?? -1] ?? null;
      const rank = ranking(timeline.nodes, setting.display.lower_is_better);
      const scene = { timeline, source, run, selected, rank, theme, ...setting };
      this.#caption(which, scene, position >= side.steps.length);
      return scene;
    });
    this.#panels.forEach((panel, which) => {
      panel.hidden = this.merge !== (which === 2);
    });
    if (this.merge) this.#trees[2].update(this.#merged(scenes, position));
    this.#rings.hidden = this.merge;
    for (const which of this.merge ? [] : [0, 1]) {
      const ring = (/** @type {TreeNode} */ { id }) => {
        const difference = this.#difference(which, id);
        return difference ? COLOURS[difference] : undefined;
      };
      const interest = (/** @type {TreeNode} */ node) => Number(Boolean(ring(node)));
      this.#trees[which].update({ ...scenes[which], ring, interest });
    }
  }

  /**
   * @param {number} which
   * @param {Scene} scene
   * @param {boolean} over
   */
  #caption(which, { timeline, selected, display, run }, over) {
    const name = [display.method_title, run.name, run.id.slice(0, 4)].filter(Boolean).join(" · ");
    const node =
      selected && `“${label(selected, display)}”: ${selected.status}, ${valueText(selected)}`;
    const difference = selected && this.#difference(which, selected.id);
    fill(
      this.#captions[which],
      el(
        ".tags",
        {},
        el("strong.side", { style: `--mark:${Object.values(COLOURS)[which]}` }, "AB"[which]),
        name,
        el(
          `span.chip${run.simulated ? ".warn" : ""}`,
          {},
          run.simulated && "SIMULATED ",
          run.model,
        ),
        el("span.chip.phase", {}, over ? "ended" : timeline.step.change.phase),
      ),
      el("p", {}, timeline.step.why.sentence),
      node && el("p.muted", {}, node, difference && ` · ${difference}`),
    );
  }

  /**
   * @param {Scene[]} scenes
   * @param {number} position
   * @returns {Scene}
   */
  #merged(scenes, position) {
    const { pairs, merged } = this.#pairing;
    /** @type {(string | null)[]} */
    const kinds = [];
    const patches = pairs
      .filter((pair) => pair.position <= position)
      .map(({ parent, sources, ids }, id) => {
        const [a, b] = scenes.map(({ timeline }, which) => timeline.nodes[ids[which] ?? -1]);
        kinds[id] = differenceOf(a, b);
        return { ...(!a || (b && a.status === "pruned") ? b : a), id, parent, sources };
      });
    const focus = scenes.flatMap(({ timeline }, which) =>
      timeline.focus.map(({ id }) => merged[which][id]),
    );
    const timeline = new Timeline();
    timeline.append([{ change: { phase: "", focus, patches }, why: { sentence: "" } }]);
    timeline.seek(0);
    const { theme } = scenes[0];
    /** @type {Record<string, string>} */
    const colours = { "in both": theme.line, ...COLOURS };
    fillColourLegend(this.#legend, colours, timeline);
    return {
      ...scenes[0],
      timeline,
      selected: timeline.nodes[this.#selected[2] ?? -1] ?? null,
      paint: ({ id }) => colours[kinds[id] ?? "in both"],
      interest: ({ id }) => Number(Boolean(kinds[id])),
    };
  }
}

/** @type {{ key: string, ready: Promise<Comparison> } | undefined} */
let shown;

/** @param {{ data: { runs: string[], steps: number[], parting: (number | null)[] | null, merge: boolean }, parentElement: HTMLElement }} component */
export async function mount({ data, parentElement }) {
  const key = JSON.stringify([data.runs, data.steps]);
  if (shown?.key !== key) shown = { key, ready: load(data.runs, data.parting) };
  const comparison = await shown.ready;
  if (shown.key !== key) return;
  for (const old of parentElement.querySelectorAll(".sl-comparison")) old.remove();
  parentElement.append(comparison.element);
  comparison.merge = data.merge;
  redraw();
}

async function redraw() {
  const comparison = await shown?.ready;
  if (!comparison?.element.isConnected) return;
  fitToWindow(comparison.element);
  comparison.draw();
}

whenPageShifts(() => document.querySelector(".sl-comparison"), redraw);

/**
 * @param {string[]} runs
 * @param {(number | null)[] | null} parting each run's step
 */
async function load(runs, parting) {
  const [sides] = await Promise.all([
    Promise.all(runs.map((id) => new StoredRun(new Source(id)).load())),
    loadStylesAndTree(),
  ]);
  const positions = (parting ?? []).map((step, which) => sides[which].steps.indexOf(step ?? -1));
  return new Comparison(sides, parting && Math.max(...positions));
}
