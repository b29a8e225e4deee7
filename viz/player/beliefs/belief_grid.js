// A row for each type of place: its belief over time as a heat map, and now beside the posterior.

import { shape } from "../core/dom.js";
import { percent } from "../core/format.js";
import { shade } from "./floor_plan.js";

const [NAMES, HEAD, GAP, FIGURE] = [92, 17, 22, 72];
const [WIDEST_CELL, TALLEST_ROW] = [110, 40];

/**
 * @param {BeliefView} view
 * @param {HTMLElement} room
 * @param {(step: number) => void} onSeek
 */
export function beliefGrid({ survey, held, now, cursor, reveal }, room, onSeek) {
  if (!held.length) return "The agent has not had to look for anything yet.";
  const [width, height] = [room.clientWidth, room.clientHeight];
  const types = Object.keys(held[0].belief.distribution);
  const row = Math.min(TALLEST_ROW, (height - HEAD - 4) / types.length);
  const bars = Math.max(0.33 * width, 160);
  const cell = Math.min(WIDEST_CELL, (width - NAMES - GAP - bars) / held.length);
  const barsAt = width - bars;
  const size = { "font-size": Math.min(12, row - 1) };
  const top = (/** @type {number} */ index) => HEAD + index * row;
  const middle = (/** @type {number} */ index) => top(index) + row / 2 + 4;

  const columns = held.map(({ frame, belief }, column) => {
    const x = NAMES + column * cell;
    const opens = held[column - 1]?.belief.target !== belief.target;
    const later = frame.step > cursor;
    const title = opens ? belief.target : `step ${frame.step}`;
    const cells = types.flatMap((type, i) => {
      // What is still to come would give the answer away.
      const p = later ? 0 : (belief.distribution[type] ?? 0);
      const box = { x, y: top(i), width: cell - 1, height: row - 1, "fill-opacity": shade(p) };
      const shown = p > 0 && cell > 30 && row > 12;
      return [
        shape(
          "rect.shade.cell",
          box,
          shape("title", {}, `Step ${frame.step}${later ? "" : `: ${type} ${percent(p)}`}`),
        ),
        shown && shape("text", { x: x + cell / 2, y: middle(i), ...size }, percent(p)),
      ];
    });
    const outline = { x, y: HEAD, width: cell - 1, height: row * types.length - 1, rx: 2 };
    return shape(
      `g.column${later ? ".later" : ""}`,
      { click: () => onSeek(frame.step) },
      (opens || cell > 48) &&
        shape(`text.axis.start${opens ? ".strong" : ""}`, { x: x + 2, y: HEAD - 5 }, title),
      shape("rect", { ...outline, fill: "transparent" }),
      ...cells,
      frame === now?.frame && shape("rect.current", outline),
    );
  });

  const { posterior, place } = now?.frame ?? {};
  const length = (/** @type {number} */ p) => p * (bars - FIGURE);
  const comparison = types.flatMap((type, i) => {
    if (!now) return [];
    const [p, exact] = [now.belief.distribution[type] ?? 0, posterior?.[type]];
    const [y, thick] = [top(i) + 1.5, (row - 4) / (posterior ? 2 : 1)];
    const said = `${type}: ${percent(p)}${exact === undefined ? "" : `, exact ${percent(exact)}`}`;
    const end = barsAt + length(Math.max(p, exact ?? 0)) + 4;
    return shape(
      "g",
      {},
      shape("title", {}, said),
      shape("rect.bar", { x: barsAt, y, width: length(p), height: thick }),
      exact !== undefined &&
        shape("rect.bar.exact", { x: barsAt, y: y + thick, width: length(exact), height: thick }),
      Math.max(p, exact ?? 0) > 0 &&
        shape(
          "text.axis.start",
          { x: end, y: middle(i) },
          [p, exact].flatMap((each) => (each === undefined ? [] : percent(each))).join(" · "),
        ),
    );
  });
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    ...types.map((type, i) => {
      const star = reveal && place && survey.types[type]?.includes(place) ? "★ " : "";
      return shape("text.end", { x: NAMES - 8, y: middle(i), ...size }, star + type);
    }),
    ...columns,
    now &&
      shape(
        "text.axis.start",
        { x: barsAt, y: HEAD - 5 },
        shape("tspan.own", {}, "■ belief"),
        posterior && "\u2003■ exact posterior",
      ),
    ...comparison,
  );
}
