// One node: its state drawn, its figures, their history, and the way to it.

import { MARK_COLOURS } from "../controls/debugging.js";
import { changeDetector, el, fill } from "../core/dom.js";
import { label, number, percent, statusText, valueText } from "../core/format.js";
import { HistoryChart } from "./charts.js";
import { Solution } from "./solution.js";

const MAX_PATH = 12;
// A drawing taller than this would be illegible at the usual height.
const TALL = 240;

const stepName = (/** @type {TreeNode} */ { depth }) =>
  depth ? `Reasoning step ${depth}` : "Question";

const thoughtName = (/** @type {TreeNode} */ { id }) => (id ? `Thought ${id}` : "Prompt");

export class NodeTab {
  #title = el(".node-title");
  #drawing = el(".drawing");
  #figures = el("dl.figures");
  #state = el("p.state");
  #fields = el("dl.fields");
  #path = el("ol.path", { ariaLabel: "Path" });
  #links = el(".links");
  #hint = el(
    "p.hint",
    {},
    "Following the search. Click a node to keep it selected and see its history.",
  );
  #chart = new HistoryChart();
  element = el(
    ".tab",
    {},
    this.#title,
    el(".node-body", {}, this.#drawing, this.#figures),
    this.#state,
    this.#fields,
    this.#path,
    this.#links,
    this.#chart.element,
    this.#hint,
  );
  #stateChanged = changeDetector();
  /** @type {{ source: Scene["source"], state: string | null } | null} */
  #wanted = null;
  #onSelect;
  #solution;

  /** @param {(id: number) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#solution = new Solution(onSelect);
    this.#state.before(this.#solution.element);
  }

  /** @param {Scene} scene */
  update(scene) {
    const { timeline, display, selected, source } = scene;
    const node = selected ?? timeline.focus[0] ?? timeline.nodes[0];
    const mark = scene.markOf?.(node);
    fill(
      this.#title,
      el(
        "strong",
        {},
        display.traits.includes("thinking")
          ? thoughtName(node)
          : display.question
            ? stepName(node)
            : label(node, display),
      ),
      node.imagined &&
        el(
          "span.chip.warn",
          { title: "The model said that this is the state; nothing checked it" },
          "imagined",
        ),
      mark && el("span.chip.truth-chip", { style: `--mark:${MARK_COLOURS[mark]}` }, mark),
      timeline.made.has(node.id) && el("span.chip", {}, "executed in the environment"),
      el("span", {}, `node ${node.id} · ${statusText(node, display)}`),
    );
    const draw = timeline.events.particles(node.id);
    const valueIsH = display.traits.includes("ranks-by-h") && node.value === node.h;
    const figures = [
      (display.value_name !== null || node.value !== null) && [
        (!node.nestedRoot && display.value_name) || "value",
        valueText(node),
      ],
      draw && ["weight", percent(draw.weight)],
      draw && [draw.isLatest ? "particles" : `particles at step ${draw.step}`, String(draw.copies)],
      node.visits > 0 && ["visits", String(node.visits)],
      node.reward !== null && ["reward", number(node.reward)],
      !display.evolution && (!display.origin || node.g !== null) && ["g", number(node.g)],
      node.h !== null && !valueIsH && ["h", number(node.h)],
      !display.evolution && ["depth", String(node.depth)],
    ];
    fill(
      this.#figures,
      ...figures.flatMap((pair) => (pair ? [el("dt", {}, pair[0]), el("dd", {}, pair[1])] : [])),
    );
    this.element.classList.toggle("sl-reading", Boolean(display.question));
    this.#solution.update(node, scene);
    this.#state.textContent = node.state ?? "What this move leads to is not known yet.";
    this.#state.hidden = node.state === label(node, display);
    const fields = Object.entries(node.fields ?? {});
    fill(
      this.#fields,
      ...fields.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]),
    );
    const way = timeline.path(node);
    const path = way.slice(-MAX_PATH).map((step) => {
      return el(
        "li",
        {},
        el(
          "button",
          { onclick: () => this.#onSelect(step.id) },
          step.action ?? label(step, display),
        ),
      );
    });
    const hidden = way.length - MAX_PATH;
    fill(
      this.#path,
      hidden > 0 &&
        el(
          "li",
          {},
          el("button", { onclick: () => this.#onSelect(way[hidden - 1].id) }, `${hidden} earlier`),
        ),
      ...path,
    );
    this.#link(node, scene);
    this.#hint.hidden = Boolean(selected);
    if (selected) this.#chart.update(selected, scene);
    else this.#chart.element.hidden = true;
    const drawn = display.question ? null : node.state;
    if (this.#stateChanged(source, drawn)) this.#draw(source, drawn);
  }

  /**
   * The nodes that it is tied to, other than by its path.
   * @param {TreeNode} node
   * @param {Scene} scene
   */
  #link(node, { timeline, display }) {
    const { nodes, events } = timeline;
    const root = nodes[node.nestedRoot ?? -1];
    const others = timeline.otherSources(node);
    const answer = root && nodes[events.span(root.id)?.answer ?? -1];
    /** @type {[string, (TreeNode | undefined)[]][]} */
    const groups = [
      ["Made from", others.length ? [nodes[node.parent ?? -1], ...others] : []],
      ["Nested search", [root]],
      ["Began from", [nodes[root?.above ?? -1]]],
      ["Its answer", [answer]],
    ];
    const rows = groups.flatMap(([name, all]) => {
      const buttons = all.flatMap((each) =>
        each ? el("button", { onclick: () => this.#onSelect(each.id) }, label(each, display)) : [],
      );
      return buttons.length
        ? [el("span", {}, name), el("", { role: "group", ariaLabel: name }, ...buttons)]
        : [];
    });
    fill(this.#links, ...rows);
  }

  /**
   * At speed, states come faster than drawings: only the latest is fetched.
   * @param {Scene["source"]} source
   * @param {string | null} state
   */
  async #draw(source, state) {
    const busy = this.#wanted;
    this.#wanted = { source, state };
    if (busy) return;
    for (let asked = null; asked !== this.#wanted; ) {
      asked = this.#wanted;
      const svg = asked.state && (await asked.source.drawing(asked.state).catch(() => null));
      // The one use of markup: viz/svg/drawing.py builds it from shapes, and escapes their text.
      this.#drawing.innerHTML = svg ?? "";
      const picture = this.#drawing.firstElementChild;
      this.element.classList.toggle("sl-worded", picture?.hasAttribute("data-worded") ?? false);
      picture?.classList.toggle("sl-tall", Number(picture.getAttribute("height")) > TALL);
      if (picture) picture.style.width = `${picture.getAttribute("width") / 13}em`;
    }
    this.#wanted = null;
  }
}
