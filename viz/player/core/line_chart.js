// A small chart in plain SVG, so that an exported file needs no charting library.

import { el, fill, shape } from "./dom.js";
import { number } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string} colour
 * @property {[x: number, y: number | null, low?: number, high?: number][]} points
 * @property {"line" | "steps" | "bars"} [look]
 * @property {boolean} [right] on an axis of its own
 *
 * @typedef {object} Plot
 * @property {Series[]} series
 * @property {string} across what x is
 * @property {string[]} [labels] of x = 0, 1, …
 * @property {number} [current] an x to shade
 * @property {boolean} [shares] y is from 0 to 1
 */

/**
 * Round figures that span the values.
 * @param {number[]} values
 * @param {number} most about how many
 * @param {number} [finest]
 */
function ticksFor(values, most, finest = 0) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const rough = (high - low || Math.abs(high) || 1) / most;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const stride = Math.max(finest, unit * ([1, 2, 5].find((n) => n * unit >= rough) ?? 10));
  const first = Math.floor(low / stride);
  const length = Math.max(Math.ceil(high / stride - 1e-9) - first, 1) + 1;
  return Array.from({ length }, (_, i) => (first + i) * stride);
}

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/**
 * Breaks labels into lines that fit their slots. `scale` shrinks them if one word is too long.
 * @param {string[]} labels
 * @param {number} slot
 * @param {string} font
 */
function wrap(labels, slot, font) {
  ruler.font = font;
  const share = (/** @type {string} */ text) => ruler.measureText(text).width / (0.9 * slot);
  const words = labels.map((label) => label.split(" "));
  const scale = 1 / Math.max(1, ...words.flat().map(share));
  const lines = words.map(([first, ...rest]) => {
    const made = [first];
    for (const word of rest) {
      const longer = `${made.at(-1)} ${word}`;
      if (share(longer) * scale <= 1) made[made.length - 1] = longer;
      else made.push(word);
    }
    return made;
  });
  return { lines, scale };
}

export class LineChart {
  #key = el(".chart-key");
  #room = el(".chart-room");
  element = el("figure.chart", {}, this.#key, this.#room);
  /** @type {Plot | null} */
  #plot = null;

  /** @param {string} ariaLabel */
  constructor(ariaLabel) {
    Object.assign(this.element, { role: "img", ariaLabel });
    new ResizeObserver(() => this.#plot && this.draw(this.#plot)).observe(this.#room);
  }

  /** @param {Plot} plot */
  draw(plot) {
    this.#plot = plot;
    const { series, labels, shares } = plot;
    const entry = (/** @type {Series} */ { name, colour }) =>
      el("span", {}, el("i", { style: `background:${colour}` }), name);
    fill(this.#key, ...series.map(entry));
    const [width, height] = [this.#room.clientWidth, this.#room.clientHeight];
    if (!width) return;
    const em = Number.parseFloat(getComputedStyle(this.#room).fontSize);
    const [left, top] = [3.2 * em, 0.6 * em];
    const right = width - (series.some((each) => each.right) ? 2.6 : 0.8) * em;
    const font = getComputedStyle(this.#room).font;
    const wrapped = labels && wrap(labels, (right - left) / labels.length, font);
    const lines = Math.max(1, ...(wrapped?.lines ?? []).map(({ length }) => length));
    const line = 1.05 * em * (wrapped?.scale ?? 1);
    const bottom = height - 2.6 * em - (lines - 1) * line;
    const xs = series.flatMap(({ points }) => points.map(([x]) => x));
    const across = labels ? [-0.5, labels.length - 0.5] : ticksFor(xs, 5, 1);
    const x = scale(across, left, right);
    /** @type {(side: boolean) => number[]} */
    const axis = (side) => {
      const own = series.filter((each) => Boolean(each.right) === side);
      const heights = own.flatMap(({ points }) => points.map(([, y]) => y ?? 0));
      return shares ? [0, 0.5, 1] : ticksFor([0, ...heights], 3, Number(side));
    };
    const y = (/** @type {boolean} */ side) => scale(axis(side), bottom, top);
    /** @type {(text: string, x: number, y: number, anchor: string) => Element} */
    const word = (text, x, y, anchor) =>
      shape("text", { x, y, dy: "0.35em", "text-anchor": anchor }, text);
    const slot = x(1) - x(0);
    const shade = { x: x((plot.current ?? 0) - 0.5), y: top, width: slot, height: bottom - top };
    const parts = [
      plot.current !== undefined && shape("rect.chart-now", shade),
      ...axis(false).flatMap((at) => [
        shape("path.chart-rule", { d: `M${left} ${y(false)(at)}H${right}` }),
        word(shares ? `${100 * at}%` : number(at), left - 5, y(false)(at), "end"),
      ]),
      ...(series.some((each) => each.right) ? axis(true) : []).map((at) =>
        word(number(at), right + 5, y(true)(at), "start"),
      ),
      shape(
        "g",
        { "font-size": `${wrapped?.scale ?? 1}em` },
        ...(wrapped?.lines ?? across.map((at) => [String(at)])).flatMap((texts, i) =>
          texts.map((text, row) =>
            word(text, x(labels ? i : across[i]), bottom + 0.85 * em + row * line, "middle"),
          ),
        ),
      ),
      word(plot.across, (left + right) / 2, height - 0.6 * em, "middle"),
      ...series.flatMap((each) => marks(each, x, y(Boolean(each.right)), slot)),
    ];
    fill(this.#room, shape("svg", { width, height }, ...parts));
  }
}

/** @type {(ticks: number[], from: number, to: number) => (value: number) => number} */
const scale = (ticks, from, to) => (value) =>
  from + ((to - from) * (value - ticks[0])) / (ticks[ticks.length - 1] - ticks[0]);

/** @type {(series: Series, x: (n: number) => number, y: (n: number) => number, slot: number) => Element[]} */
const marks = ({ points, colour, look, right }, x, y, slot) => {
  if (look === "bars")
    return points.flatMap(([at, value, low = 0, high = 0]) => {
      const width = Math.min(0.5 * slot, 44);
      const bar = { x: x(at) - width / 2, y: y(value ?? 0), width, height: y(0) - y(value ?? 0) };
      const whisker = `M${x(at)} ${y(low)}V${y(high)}`;
      return [shape("rect", { ...bar, fill: colour }), shape("path.chart-whisker", { d: whisker })];
    });
  // A missing value leaves a gap.
  const d = points.map(([at, value], i) => {
    if (value === null) return "";
    if ((points[i - 1]?.[1] ?? null) === null) return `M${x(at)} ${y(value)}`;
    return look === "steps" ? `H${x(at)}V${y(value)}` : `L${x(at)} ${y(value)}`;
  });
  const dots = (points.length > 30 ? [] : points).flatMap(([at, value]) =>
    value === null ? [] : shape("circle", { cx: x(at), cy: y(value), r: 3, fill: colour }),
  );
  return [
    shape("path.chart-line", {
      d: d.join(""),
      stroke: colour,
      "stroke-dasharray": right ? "3 3" : "none",
    }),
    ...dots,
  ];
};
