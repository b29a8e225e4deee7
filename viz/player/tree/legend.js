// What the tree's colours, shapes and lines mean.

import { el, fill } from "../core/dom.js";
import { colour } from "../core/theme.js";

/** @type {(mark: string, text: string, symbol?: string) => HTMLElement} */
const entry = (mark, text, symbol) => el("span", {}, el(`i.mark.mark-${mark}`, {}, symbol), text);

/**
 * The entries that only some runs need.
 * @param {Scene["timeline"]} timeline
 */
const structureEntries = ({ hasMerges, hasNesting, events }) => [
  hasMerges && entry("source", "also made from"),
  hasNesting && entry("nested", "nested search"),
  events.hasParticles && entry("particles", "particles · weight", "×3 · 40%"),
];

/**
 * @param {HTMLElement} legend
 * @param {Record<string, string>} colours by what each means
 * @param {Scene["timeline"]} timeline
 */
export function fillColourLegend(legend, colours, timeline) {
  const entries = Object.entries(colours).map(([meaning, colour]) =>
    el("span", {}, el("i.mark", { style: `background:${colour}` }), meaning),
  );
  const path = entry("path", "path");
  fill(legend, ...entries, path, ...structureEntries(timeline), "Pruned nodes are paler.");
}

/**
 * @param {HTMLElement} legend
 * @param {Scene} scene
 */
export function fillLegend(legend, { display, timeline }) {
  const ramp = el("i.ramp");
  ramp.style.background = `linear-gradient(90deg,${[0, 0.2, 0.4, 0.6, 0.8, 1].map(colour)})`;
  const best = display.lower_is_better ? "best (low)" : "best";
  const valued = display.value_name !== null;
  fill(
    legend,
    valued && el("span", { title: "Coloured by rank" }, `${display.value_name}: worst`, ramp, best),
    display.traits.includes("backs-up") && entry("big", "visits"),
    entry("path", "path"),
    timeline.made.size > 0 && entry("made", "executed move"),
    ...structureEntries(timeline),
    entry("hollow", valued ? "unscored" : "frontier"),
    !valued && entry("expanded", "expanded"),
    valued && entry("symbol", "unparsed", "△"),
    entry("faded", display.evolution ? "dropped" : "pruned"),
    entry("square", display.evolution ? "failed" : "dead end"),
    (display.answers || timeline.hasNesting) && entry("symbol", "answer", "◆"),
    entry("symbol", display.evolution ? "best" : "goal", "★"),
  );
}
