// Writes on the tree as on a map: at one size whatever the zoom, leaving out what would collide.

import { label, number } from "../core/format.js";
import { isFaded } from "./appearance.js";

const HEIGHT = 13;
const BREATHING_ROOM = 8;
const MAX_CHARACTERS = 24;

const MAX_WIDTHS = 5000;

/** The font of the text in hand. Setting it on the pen is slow, and so is measuring. */
let face = "";
/** @type {Map<string, number>} */
const widths = new Map();
document.fonts.addEventListener("loadingdone", () => widths.clear());

/** @type {(pen: CanvasRenderingContext2D, text: string) => number} */
const widthOf = (pen, text) => {
  const key = `${face} ${text}`;
  if (!widths.has(key)) {
    if (widths.size > MAX_WIDTHS) widths.clear();
    pen.font = face;
    widths.set(key, pen.measureText(text).width);
  }
  return widths.get(key) ?? 0;
};

/** @typedef {{ item: Item, left: number, top: number, width: number, height: number }} Spot */

/**
 * @param {CanvasRenderingContext2D} pen in screen pixels
 * @param {{ item: Item, at: Point, radius: number }[]} placed
 * @param {Scene} scene
 * @param {Set<number>} lit
 * @param {CSSStyleDeclaration} style the player's, for its font
 * @param {boolean} hurried steps come too fast to read, so only the lit path is labelled
 * @returns {Spot[]} the places that a click can hit
 */
export function drawLabels(pen, placed, scene, lit, style, hurried) {
  const { theme, selected } = scene;
  const [font, size] = [style.fontFamily, Math.min(15, Number.parseFloat(style.fontSize) - 1)];
  const places = new Map(placed.map(({ item, at }) => [item, at]));
  /** @type {Spot[]} */
  const spots = placed
    .filter(({ item }) => !item.stub)
    .map(({ item, at, radius }) => ({
      item,
      left: at.x - radius,
      top: at.y - radius,
      width: 2 * radius,
      height: 2 * radius,
    }));
  const focus = new Set(scene.timeline.step.change.focus);
  /** @type {(item: Item) => number} */
  const urgency = ({ node, stub }) => {
    if (stub) return 20;
    const standing =
      node.id === selected?.id ? 10 : focus.has(node.id) ? 6 : lit.has(node.id) ? 4 : 0;
    return standing + (isFaded(node) ? 0 : 2) + (scene.rank(node) ?? 0);
  };
  const right = pen.canvas.width / pen.getTransform().a;
  const bottom = pen.canvas.height / pen.getTransform().d;
  const isInView = (/** @type {Spot} */ { left, top, width }) =>
    left > 0 && left + width <= right && top >= 0 && top + HEIGHT <= bottom;
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  // The numbers of a state must not run together.
  pen.wordSpacing = "2px";

  for (const { item, at, radius } of placed.toSorted((a, b) => urgency(b.item) - urgency(a.item))) {
    const { node, stub } = item;
    if (stub) {
      spots.push(drawStub(pen, item, at, theme, font));
      continue;
    }
    const isSelected = node.id === selected?.id;
    if (hurried && !isSelected && !lit.has(node.id)) continue;
    if (isSelected) {
      pen.beginPath();
      pen.arc(at.x, at.y, radius + 4, 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: theme.accent, lineWidth: 2.5 }).stroke();
    }
    const whole = label(node, scene.display);
    const value = node.value === null ? "" : number(node.value);
    face = `${isSelected || lit.has(node.id) ? 650 : 450} ${size}px ${font}`;
    const valueWidth = value ? 7 + widthOf(pen, value) : 0;
    const toEdge = right - at.x - radius - valueWidth - 12;
    const gap = radius + (isSelected ? 7 : 4);
    const parentAt = item.parent && places.get(item.parent);
    const isLit = isSelected || lit.has(node.id);
    /** @type {(name: string) => Record<string, Spot & { name: string }>} */
    const around = (name) => {
      const width = widthOf(pen, name) + valueWidth;
      const box = { item, name, width, height: HEIGHT };
      const centred = Math.max(4, Math.min(at.x - width / 2, right - width - 4));
      return {
        beside: { ...box, left: at.x + gap + 1, top: at.y - HEIGHT / 2 },
        before: { ...box, left: at.x - gap - width, top: at.y - HEIGHT / 2 },
        above: { ...box, left: centred, top: at.y - gap - HEIGHT + 2 },
        under: { ...box, left: centred, top: at.y + gap - 1 },
      };
    };
    const { above, under } = around(shortened(pen, whole, Infinity));
    // Between close columns only the lit path is labelled, or labels would bury the tree.
    const crowded = item.children.length && parentAt && at.x - parentAt.x < above.width * 0.8;
    if (crowded && !isLit) continue;
    const offTheEdge = parentAt && parentAt.y < at.y - 1 ? [under, above] : [above, under];
    const { beside, before } = around(shortened(pen, whole, Math.max(toEdge, 60)));
    // A lit leaf is often the answer, so it moves off the side sooner than lose its end.
    const uncut = isLit && beside.name !== above.name ? offTheEdge : [];
    const options = item.children.length ? offTheEdge : [...uncut, beside, before];
    const free = options.find(
      (option) => isInView(option) && !spots.some((s) => s.item !== item && overlap(s, option)),
    );
    const spot = free ?? (isSelected ? (item.children.length ? offTheEdge[0] : beside) : null);
    if (!spot) continue;
    spots.push(spot);
    pen.globalAlpha = isFaded(node) && !isSelected ? 0.5 : 1;
    pen.font = face;
    write(pen, spot.name, spot.left, spot.top, theme.ink, theme.paper);
    pen.font = `400 ${size - 1}px ${font}`;
    write(pen, value, spot.left + spot.width - valueWidth + 7, spot.top, theme.accent, theme.paper);
    pen.globalAlpha = 1;
  }
  return spots;
}

/** @type {(pen: CanvasRenderingContext2D, text: string, room: number) => string} */
const shortened = (pen, text, room) => {
  const share = Math.min(1, room / widthOf(pen, text));
  const fitting = Math.min(MAX_CHARACTERS, Math.floor(text.length * share));
  return text.length > fitting ? `${text.slice(0, fitting - 1)}…` : text;
};

/** @type {(a: Spot, b: Spot) => boolean} */
const overlap = (a, b) => {
  const room = a.width > a.height ? BREATHING_ROOM : 0;
  const across = a.left < b.left + b.width + room && b.left < a.left + a.width + room;
  return across && a.top < b.top + b.height - 1 && b.top < a.top + a.height - 1;
};

/** @type {(pen: CanvasRenderingContext2D, text: string, x: number, top: number, ink: string, halo: string) => void} */
const write = (pen, text, x, top, ink, halo) => {
  Object.assign(pen, { strokeStyle: halo, lineWidth: 4, fillStyle: ink });
  pen.strokeText(text, x, top + HEIGHT / 2 + 0.5);
  pen.fillText(text, x, top + HEIGHT / 2 + 0.5);
};

/** @type {(pen: CanvasRenderingContext2D, item: Item, at: Point, theme: Scene["theme"], font: string) => Spot} */
const drawStub = (pen, item, at, theme, font) => {
  const text = item.stub?.text ?? "";
  face = `500 11px ${font}`;
  const width = widthOf(pen, text) + 10;
  const left = item.stub?.earlier ? at.x - width + 6 : at.x - 7;
  const spot = { item, left, top: at.y - HEIGHT / 2, width, height: HEIGHT };
  pen.beginPath();
  pen.roundRect(spot.left, spot.top, width, HEIGHT, HEIGHT / 2);
  Object.assign(pen, { fillStyle: theme.soft }).fill();
  Object.assign(pen, { fillStyle: theme.muted, font: face });
  pen.fillText(text, spot.left + 5, at.y + 0.5);
  return spot;
};

/**
 * The item at or near a point. Dots are small, so a near miss counts.
 * @param {Spot[]} spots
 * @param {Point} point
 */
export function itemAt(spots, { x, y }) {
  let best = { item: /** @type {Item | null} */ (null), distance: 7 };
  for (const { item, left, top, width, height } of spots) {
    const distance = Math.hypot(
      Math.max(left - x, 0, x - left - width),
      Math.max(top - y, 0, y - top - height),
    );
    if (distance < best.distance) best = { item, distance };
  }
  return best.item;
}
