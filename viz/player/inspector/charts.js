// Curves over a run's steps: a node's value and visits, and an evolution's best score.

import { LineChart } from "../core/line_chart.js";

export class HistoryChart {
  #chart = new LineChart("Value and visits over time");
  element = this.#chart.element;

  /**
   * @param {TreeNode} node
   * @param {Scene} scene
   */
  update(node, { timeline, theme, display }) {
    const history = timeline.history(node);
    /** @type {(field: "value" | "visits") => [number, number | null][]} */
    const points = (field) =>
      [...history.filter(({ patch }) => field in patch), { step: timeline.cursor, patch: node }]
        // Infinity and NaN have no height.
        .map(({ step, patch }) => [
          step,
          Number.isFinite(patch[field]) ? Number(patch[field]) : null,
        ]);
    /** @type {import("../core/line_chart.js").Series[]} */
    const all = [
      {
        name: (!node.nestedRoot && display.value_name) || "value",
        colour: theme.accent,
        points: points("value"),
      },
      { name: "visits", colour: theme.path, points: points("visits"), right: true },
    ];
    const series = all
      .filter(({ points }) => points.length > 1 && points.some(([, y]) => y !== null))
      .map((each) => ({ ...each, look: /** @type {const} */ ("steps") }));
    this.element.hidden = !series.length;
    if (series.length) this.#chart.draw({ series, across: "step" });
  }
}

export class FitnessChart {
  #chart = new LineChart("Score by generation");
  element = this.#chart.element;

  /** @param {Scene} scene */
  update({ timeline, theme }) {
    /** @type {number[][]} */
    const scores = [];
    for (const { heuristic } of timeline.heuristics) {
      const value = timeline.nodes[heuristic.node ?? -1]?.value;
      const generation = heuristic.generation ?? 0;
      if (typeof value === "number") scores[generation] = [...(scores[generation] ?? []), value];
    }
    this.element.hidden = !scores.length;
    /** @type {(name: string, colour: string, of: (all: number[]) => number) => import("../core/line_chart.js").Series} */
    const curve = (name, colour, of) => ({
      name,
      colour,
      points: Array.from(scores, (all, generation) => [generation, all ? of(all) : null]),
    });
    const series = [
      curve("best score", theme.accent, (all) => Math.max(...all)),
      curve("mean", theme.path, (all) => all.reduce((a, b) => a + b) / all.length),
    ];
    const labels = Array.from(scores, (_, generation) => String(generation));
    this.#chart.draw({ series, across: "generation", labels, shares: true });
  }
}
