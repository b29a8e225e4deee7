// The rules by which a search may rank its nodes, and how their figures are written.

/**
 * Figures are compared as they are shown, so that what looks like a tie is one.
 * @param {number} value
 */
export const rounded = (value) => (Number.isFinite(value) ? Number(value.toPrecision(4)) : value);

/** @param {number | null} value */
export function figure(value) {
  if (value === null) return "none";
  return String(rounded(value)).replace("Infinity", "∞").replace(/^-/, "−");
}

/**
 * @typedef {object} Order how a rule ranks nodes
 * @property {string} best such as "the lowest f"
 * @property {(node: TreeNode) => number[]} merit larger is better, compared from the left
 * @property {[name: string, read: (node: TreeNode) => number | null][]} shown
 * @property {(node: TreeNode) => string} has
 */

/**
 * @param {Display} display
 * @param {TreeNode[]} nodes all that are ever ranked
 * @returns {Record<string, Order>}
 */
export function ordersOf({ value_name, lower_is_better: low }, nodes) {
  const name = value_name ?? "value";
  const isSum = (/** @type {TreeNode} */ { g, h, value }) =>
    g !== null && h !== null && value !== null && rounded(g + h) === rounded(value);
  const adds = name === "f" && nodes.every(isSum);
  /** @type {Order} */
  const value = {
    best: `the ${low ? "lowest" : "highest"} ${adds ? "f = g + h" : name}`,
    merit: ({ value }) => [
      value === null || Number.isNaN(value) ? -Infinity : rounded(low ? -value : value),
    ],
    shown: adds
      ? [
          ["g", ({ g }) => g],
          ["h", ({ h }) => h],
        ]
      : [[name, ({ value }) => value]],
    has: ({ g, h, value }) =>
      value === null
        ? `no ${name}`
        : `${name} = ${adds ? `${figure(g)} + ${figure(h)} = ` : ""}${figure(value)}`,
  };
  /** @type {(best: string, field: "depth" | "visits", sign: number) => Order} */
  const by = (best, field, sign) => ({
    best,
    merit: (node) => [sign * node[field]],
    shown: [[field, (node) => node[field]]],
    has: (node) => `${field} = ${node[field]}`,
  });
  /** @type {(first: Order) => Order} */
  const thenValue = (first) => ({
    best: `${first.best} and, among those, ${value.best}`,
    merit: (node) => [...first.merit(node), ...value.merit(node)],
    shown: [...first.shown, ...value.shown],
    has: (node) => `${first.has(node)} and ${value.has(node)}`,
  });
  const deepest = by("the greatest depth", "depth", 1);
  const shallowest = by("the smallest depth", "depth", -1);
  const visits = by("the most visits", "visits", 1);
  return { value, deepest, shallowest, visits, deepestBest: thenValue(deepest) };
}

/**
 * Positive if the first is better.
 * @type {(one: number[], other: number[]) => number}
 */
export function compare(one, other) {
  const place = one.findIndex((merit, i) => merit !== other[i]);
  return place < 0 ? 0 : one[place] > other[place] ? 1 : -1;
}

/**
 * Whether no option that was left is better than one that was taken.
 * @type {(options: Contender[], taken: number[]) => boolean}
 */
export function areBest(options, taken) {
  const [worst] = options
    .filter(({ id }) => taken.includes(id))
    .sort((a, b) => compare(a.merit, b.merit));
  return options.every(({ id, merit }) => taken.includes(id) || compare(merit, worst.merit) <= 0);
}

/** @param {Contender[]} options */
export function allTie(options) {
  return options.every(({ merit }) => !compare(merit, options[0].merit));
}
