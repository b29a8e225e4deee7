// How nodes and edges look to vis-network, and the legend that explains it.

import { el, fill } from "../core/dom.js";
import { colour } from "../core/theme.js";

/** @type {Record<string, string>} */
const SHAPES = { goal: "star", answered: "diamond", dead: "square", rejected: "square" };

/** @param {TreeNode} node */
export function isFaded(node) {
  return node.status === "pruned" || node.status === "discarded";
}

/**
 * @param {TreeNode} node
 * @param {Scene} scene
 */
export function fillOf(node, { rank, theme, paint }) {
  if (paint) return paint(node);
  const place = rank(node);
  if (place !== null) return colour(place);
  if (node.status === "goal") return colour(1);
  return node.status === "expanded" ? theme.line : theme.paper;
}

/**
 * @param {Item} item
 * @param {Scene} scene
 * @param {{ radius: number, mostVisits: number }} scale
 */
export function nodeMark({ key, node, stub }, scene, { radius, mostVisits }) {
  const { theme } = scene;
  if (stub) return { id: key, shape: "dot", size: 0.01, borderWidth: 0, color: theme.line };
  const unparsed = node.unparsed && node.value === null;
  const ring = scene.ring?.(node);
  const shape = unparsed ? "triangle" : (SHAPES[node.status] ?? "dot");
  const size = mostVisits ? radius * (0.6 + 1.2 * Math.sqrt(node.visits / mostVisits)) : radius;
  return {
    id: key,
    shape,
    size: Math.round(size * (shape === "star" ? 1.6 : shape === "square" ? 0.8 : 1) * 2) / 2,
    borderWidth: ring ? 4 : unparsed ? 1.8 : 1,
    opacity: isFaded(node) ? (scene.paint || ring ? 0.6 : 0.3) : 1,
    color: {
      background: fillOf(node, scene),
      border: ring ?? (unparsed ? theme.ink : theme.muted),
    },
  };
}

/**
 * @param {Item} item an item that has a parent
 * @param {Scene} scene
 * @param {Set<number>} lit
 * @param {Set<number>} picked
 */
export function edgeMark({ key, node, stub, parent }, { theme, timeline }, lit, picked) {
  const onPath = !stub && lit.has(node.id);
  const onPicked = !stub && picked.has(node.id);
  const made = !stub && timeline.made.has(node.id);
  return {
    id: key,
    from: parent?.key,
    to: key,
    width: made ? 5 : onPath ? 3 : onPicked ? 2 : 1,
    dashes: stub || node.status === "rollout" ? [3, 4] : false,
    color: {
      color: made ? theme.ink : onPath ? theme.path : onPicked ? theme.accent : theme.line,
      opacity: isFaded(node) && !onPath && !onPicked ? 0.45 : 1,
    },
  };
}

/**
 * @param {HTMLElement} legend
 * @param {Record<string, string>} colours by what each means
 */
export function fillColourLegend(legend, colours) {
  const entries = Object.entries(colours).map(([meaning, colour]) =>
    el("span", {}, el("i.mark", { style: `background:${colour}` }), meaning),
  );
  fill(
    legend,
    ...entries,
    el("span", {}, el("i.mark.mark-path"), "path"),
    "Pruned nodes are paler.",
  );
}

/**
 * @param {HTMLElement} legend
 * @param {Display} display
 * @param {boolean} hasVisits
 * @param {boolean} acts
 */
export function fillLegend(legend, display, hasVisits, acts) {
  /** @type {(mark: string, text: string, symbol?: string) => HTMLElement} */
  const entry = (mark, text, symbol) => el("span", {}, el(`i.mark.mark-${mark}`, {}, symbol), text);
  const ramp = el("i.ramp");
  ramp.style.background = `linear-gradient(90deg,${[0, 0.2, 0.4, 0.6, 0.8, 1].map(colour)})`;
  const best = display.lower_is_better ? "best (low)" : "best";
  const valued = display.value_name !== null;
  fill(
    legend,
    valued && el("span", { title: "Coloured by rank" }, `${display.value_name}: worst`, ramp, best),
    hasVisits && entry("big", "visits"),
    entry("path", "path"),
    acts && entry("made", "real move"),
    entry("hollow", valued ? "unscored" : "frontier"),
    !valued && entry("expanded", "expanded"),
    valued && entry("symbol", "unparsed", "△"),
    entry("faded", display.evolution ? "dropped" : "pruned"),
    entry("square", display.evolution ? "failed" : "dead end"),
    display.answers && entry("symbol", "answer", "◆"),
    entry("symbol", display.evolution ? "best" : "goal", "★"),
  );
}
