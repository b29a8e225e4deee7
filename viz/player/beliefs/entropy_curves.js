// Entropy after each check: this run's, the exact posterior's, and other runs'.

import { shape } from "../core/dom.js";
import { number } from "../core/format.js";

export const OVERLAY_COLOURS = ["#009e73", "#cc79a7", "#c9a100", "#9467bd", "#d1495b", "#8c6d4f"];
const [LEFT, RIGHT, TOP, BOTTOM] = [34, 14, 8, 32];

/**
 * @param {BeliefView} view
 * @param {Survey[]} others
 * @param {HTMLElement} room
 * @param {(step: number) => void} onSeek
 */
export function entropyCurves({ survey, cursor, now }, others, room, onSeek) {
  const [width, height] = [room.clientWidth, room.clientHeight];
  const { frames } = survey;
  const all = [frames, ...others.map((other) => other.frames)].flat();
  const last = Math.max(3, ...all.map(({ checks }) => checks));
  const highest = Math.max(1, ...all.flatMap((f) => [f.entropy, f.posterior_entropy ?? 0]));
  const top = Math.ceil(highest * 2) / 2;
  const x = (/** @type {number} */ checks) => LEFT + ((width - LEFT - RIGHT) * checks) / last;
  const y = (/** @type {number} */ nats) => TOP + (height - TOP - BOTTOM) * (1 - nats / top);

  /** @type {(frames: Frame[], field?: "entropy" | "posterior_entropy") => string} */
  const points = (frames, field = "entropy") =>
    frames.flatMap((f) => (f[field] === null ? [] : `${x(f.checks)},${y(f[field])}`)).join(" ");
  /** @type {(end: number, stride: number) => number[]} */
  const ticks = (end, stride) =>
    Array.from({ length: Math.floor(end / stride) + 1 }, (_, i) => i * stride);

  const past = frames.filter(({ step }) => step <= cursor);
  const dots = frames.map((frame) =>
    shape(
      `circle.dot${frame.confident_error ? ".wrong" : ""}${frame.step > cursor ? ".later" : ""}`,
      {
        cx: x(frame.checks),
        cy: y(frame.entropy),
        r: frame === now?.frame ? 6 : frame.confident_error ? 5 : 3.5,
        click: () => onSeek(frame.step),
      },
      shape("title", {}, `Step ${frame.step}: ${number(frame.entropy)} nats`),
    ),
  );
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    ...ticks(top, top > 2 ? 1 : 0.5).flatMap((nats) => [
      shape("line.rule", { x1: LEFT, x2: width - RIGHT, y1: y(nats), y2: y(nats) }),
      shape("text.axis.end", { x: LEFT - 9, y: y(nats) + 4 }, String(nats)),
    ]),
    ...ticks(last, Math.ceil(last / 10)).map((checks) =>
      shape("text.axis", { x: x(checks), y: height - BOTTOM + 17 }, String(checks)),
    ),
    shape("text.axis", { x: (LEFT + width - RIGHT) / 2, y: height - 3 }, "checks made"),
    ...others.map((other, i) =>
      shape("polyline.curve.other", { points: points(other.frames), stroke: OVERLAY_COLOURS[i] }),
    ),
    shape("polyline.curve.exact", { points: points(frames, "posterior_entropy") }),
    shape("polyline.curve.own.later", { points: points(frames) }),
    shape("polyline.curve.own", { points: points(past) }),
    ...dots,
  );
}
