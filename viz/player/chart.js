// A node's value and visits over time, drawn by Plotly, which loads at the first use.

import { el, loadLibrary } from "./dom.js";

const REDRAW_MS = 200;

export class HistoryChart {
  element = el(".chart", { role: "img", ariaLabel: "Value and visits over time" });
  /** @type {(() => void) | null} */
  #next = null;

  constructor() {
    new ResizeObserver(() => {
      if (this.element.data && this.element.clientWidth) Plotly.Plots.resize(this.element);
    }).observe(this.element);
  }

  /**
   * @param {TreeNode} node
   * @param {Scene} scene
   */
  update(node, { timeline, theme, display }) {
    const history = timeline.history(node);
    /** @type {(field: "value" | "visits", style: object) => object[]} */
    const trace = (field, style) => {
      const points = history.filter(({ patch }) => field in patch);
      if (!points.length) return [];
      const x = [...points.map(({ step }) => step), timeline.cursor];
      const y = [...points.map(({ patch }) => patch[field]), node[field]];
      // Infinity and NaN have no height, so they leave a gap.
      const heights = y.map((value) => (Number.isFinite(value) ? value : null));
      return heights.some((height) => height !== null)
        ? [{ x, y: heights, mode: points.length > 30 ? "lines" : "lines+markers", ...style }]
        : [];
    };
    const name = display.value_name ?? "value";
    const visits = trace("visits", {
      name: "visits",
      yaxis: "y2",
      line: { shape: "hv", color: theme.path, dash: "dot" },
    });
    const traces = [
      ...trace("value", { name, line: { shape: "hv", color: theme.accent } }),
      ...visits,
    ];
    this.element.hidden = !traces.length;
    if (!traces.length) return;
    const axis = {
      fixedrange: true,
      zeroline: false,
      gridcolor: theme.soft,
      nticks: 4,
      rangemode: "tozero",
    };
    /** @type {(text: string, color: string) => object} */
    const title = (text, color) => ({
      text: text.replace(/[<>&]/g, ""),
      standoff: 2,
      font: { color, size: 12 },
    });
    const layout = {
      margin: { l: 42, r: visits.length ? 42 : 10, t: 6, b: 32 },
      font: { color: theme.muted, size: 11, family: getComputedStyle(this.element).fontFamily },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      showlegend: false,
      xaxis: {
        ...axis,
        title: title("step", theme.muted),
        showgrid: false,
        ...(timeline.cursor < 12 && { dtick: 1 }),
        nticks: 6,
      },
      yaxis: { ...axis, automargin: true, title: title(name, theme.accent) },
      yaxis2: {
        ...axis,
        title: title("visits", theme.path),
        overlaying: "y",
        side: "right",
        showgrid: false,
        tickmode: "auto",
      },
    };
    const waiting = this.#next;
    this.#next = () => Plotly.react(this.element, traces, layout, { displayModeBar: false });
    if (!waiting) this.#draw();
  }

  async #draw() {
    try {
      await loadLibrary("plotly.js");
      await new Promise((resolve) => setTimeout(resolve, this.element.data ? REDRAW_MS : 0));
      if (this.element.clientWidth) this.#next?.();
    } finally {
      this.#next = null;
    }
  }
}
