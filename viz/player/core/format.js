import { plainLine } from "./plain_line.js";

/** @type {Record<string, number>} */
const SPECIAL = { inf: Infinity, "-inf": -Infinity, nan: NaN };

/**
 * Strict JSON carries infinity and NaN as strings.
 * @param {any} value
 */
export function revive(value) {
  return typeof value === "string" && Object.hasOwn(SPECIAL, value) ? SPECIAL[value] : value;
}

/** @param {number | null} value */
export function number(value) {
  if (value === null) return "–";
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  return String(Number(Math.abs(value) >= 1 ? value.toFixed(2) : value.toPrecision(2)));
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @type {Record<string, string>} what a thought is inferred to do */
const MARKS = { backtracks: "↩", "re-checks": "↻", "changes its answer": "⇄" };

/**
 * @param {TreeNode} node
 * @param {Display} display
 */
export function label(node, display) {
  if (display.traits?.includes("thinking") && node.action) {
    const marks = node.fields?.inferred?.split(", ") ?? [];
    return [...marks.map((mark) => MARKS[mark] ?? ""), plainLine(node.action)].join(" ");
  }
  if (display.question && node.action) return plainLine(node.action);
  // The action of a nested search's root is that search's title.
  const byState = display.label === "state" && node.nestedRoot !== node.id;
  return (byState && node.state) || node.action || (display.inferred && node.state) || "start";
}

/** @param {{ copies: number, weight: number }} draw */
export function particlesText({ copies, weight }) {
  return `×${copies.toLocaleString("en")} · ${percent(weight)}`;
}

/** @param {TreeNode} node */
export function valueText(node) {
  return node.unparsed && node.value === null ? "unparsed" : number(node.value);
}

/** @type {Record<string, string>} */
const STATUS_WORDS = {
  open: "on the frontier",
  dead: "dead end",
  answered: "an unchecked answer",
  rejected: "rejected by the grader",
  discarded: "dropped rollout",
};

/** @type {Record<string, string>} */
const HEURISTIC_WORDS = {
  open: "still a candidate",
  expanded: "kept as a parent",
  pruned: "dropped",
  dead: "failed",
  goal: "the best",
};

/**
 * @param {TreeNode} node
 * @param {Display} display
 */
export function statusText(node, display) {
  if (node.nestedRoot && node.status === "answered") return "the nested search’s answer";
  return (display.evolution ? HEURISTIC_WORDS : STATUS_WORDS)[node.status] ?? node.status;
}
