// The code that valued a node; in an evolution, the code that the node stands for.

import { changeDetector, el, fill } from "../core/dom.js";
import { label, number } from "../core/format.js";
import { FitnessChart } from "./charts.js";

const TOKEN =
  /(#.*|""".*?"""|"[^"]*"|'[^']*'|\b(?:def|return|for|in|if|elif|else|while|not|and|or|is|import|from|lambda|try|except|with|break|continue|None|True|False)\b|\b\d+(?:\.\d+)?\b)/;

export class CodeTab {
  #code = el(".stack");
  #fitness = new FitnessChart();
  element = el(".tab", {}, this.#fitness.element, this.#code);
  #changed = changeDetector();

  /** @param {Scene} scene */
  update(scene) {
    const { timeline, selected, display } = scene;
    const node = selected ?? timeline.focus[0] ?? timeline.nodes[0];
    const heuristic = heuristicOf(node, scene);
    const fault = heuristic && timeline.faultOf(heuristic.id);
    if (display.evolution) this.#fitness.update(scene);
    else this.#fitness.element.hidden = true;
    if (!this.#changed(node, heuristic, fault)) return;
    if (!heuristic) {
      const hint = display.evolution
        ? "Click a heuristic."
        : "No heuristic code has scored this node.";
      fill(this.#code, el("p.hint", {}, hint));
      return;
    }
    const simulated = heuristic.author?.startsWith("sim:");
    const author = simulated ? "simulated" : heuristic.author?.replace(/^openai:/, "");
    const gave = node.h === null ? "" : `gave “${label(node, display)}” h = ${number(node.h)}`;
    const lines = heuristic.code.split("\n").map((text, i) => line(text, i + 1, fault?.line));
    fill(
      this.#code,
      el(
        ".node-title",
        {},
        el("strong", {}, heuristic.id),
        author && el(`span.chip${simulated ? ".warn" : ""}`, {}, author),
        el("span", {}, display.evolution ? `generation ${heuristic.generation}` : gave),
      ),
      heuristic.description && el("p.state", {}, heuristic.description),
      fault && el("p.problem", {}, `${fault.error}${fault.line ? ` (line ${fault.line})` : ""}.`),
      heuristic.code && el(".source", { role: "figure", ariaLabel: "Python code" }, ...lines),
    );
  }
}

/**
 * A branch can change the heuristic, and nodes valued before that keep their h.
 * @param {TreeNode} node
 * @param {Scene} scene
 */
function heuristicOf(node, { timeline, display }) {
  const known = timeline.heuristics.filter(({ step }) => step <= timeline.cursor);
  if (display.evolution)
    return known.find(({ heuristic }) => heuristic.node === node.id)?.heuristic;
  const valued = timeline.history(node).findLast(({ patch }) => "h" in patch || patch.unparsed);
  return valued && known.findLast(({ step }) => step <= valued.step)?.heuristic;
}

/**
 * @param {string} text
 * @param {number} position
 * @param {number} [failedAt]
 */
function line(text, position, failedAt) {
  const parts = text.split(TOKEN).map((part, i) => {
    if (i % 2 === 0) return part;
    return el(/^\d/.test(part) ? "span.number" : /^\w/.test(part) ? "b" : "span.quoted", {}, part);
  });
  const ariaCurrent = position === failedAt ? "true" : null;
  return el("div", { ariaCurrent }, el("i", {}, String(position)), el("span", {}, ...parts));
}
