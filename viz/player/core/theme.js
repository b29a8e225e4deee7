// Colours for what is drawn on a canvas. player.css has their twins for the page.

// Lightness rises all the way, so the scale reads without red-green vision. These are points on
// viridis, by Stéfan van der Walt and Nathaniel Smith (CC0).
const SCALE = [
  [72, 40, 120],
  [56, 88, 140],
  [38, 130, 142],
  [53, 183, 121],
  [160, 218, 57],
  [253, 231, 37],
];

export const LIGHT = {
  dark: false,
  paper: "#ffffff",
  ink: "#1a1d24",
  muted: "#626b7c",
  line: "#c5cbd6",
  soft: "#eef1f6",
  path: "#e8710a",
  accent: "#2f5fd0",
  source: "#8a4fd3",
};

export const DARK = {
  dark: true,
  paper: "#11141b",
  ink: "#e8ebf1",
  muted: "#9aa3b5",
  line: "#465064",
  soft: "#222836",
  path: "#ff9a3d",
  accent: "#86a8ff",
  source: "#c4a2f7",
};

/** @typedef {typeof LIGHT} Theme */

/**
 * Light text on the page means that the page is dark.
 * @param {Element} page
 */
export function themeOf(page) {
  const [red] = getComputedStyle(page).color.match(/[\d.]+/g) ?? [0];
  return Number(red) > 128 ? DARK : LIGHT;
}

/** @param {number} rank from 0, the worst, to 1 */
export function colour(rank) {
  const position = rank * (SCALE.length - 1);
  const low = Math.min(Math.floor(position), SCALE.length - 2);
  const mix = SCALE[low].map((c, i) => Math.round(c + (SCALE[low + 1][i] - c) * (position - low)));
  return `rgb(${mix.join(",")})`;
}

/**
 * Ranks nodes among the distinct values in the tree. Real values bunch, so a linear scale would
 * give most of them one colour. A nested search has a scale of its own, so it is left out.
 * @param {TreeNode[]} nodes
 * @param {boolean} lowerIsBetter
 * @returns {Scene["rank"]}
 */
export function ranking(nodes, lowerIsBetter) {
  const tidy = (/** @type {number} */ value) => Math.round(value * 1e9) / 1e9;
  /** @type {Set<number>} */
  const distinct = new Set();
  let last = null;
  for (const { value, nestedRoot } of nodes) {
    if (nestedRoot) continue;
    if (value !== null && value !== last && !Number.isNaN(value)) distinct.add(value);
    last = value;
  }
  const sorted = Float64Array.from(new Set(Float64Array.from(distinct, tidy))).sort();
  if (lowerIsBetter) sorted.reverse();
  const top = sorted.length - 1;
  const ranks = new Map(Array.from(sorted, (value, i) => [value, top ? i / top : 0.5]));
  return ({ value, nestedRoot }) =>
    value === null || nestedRoot ? null : (ranks.get(tidy(value)) ?? null);
}
