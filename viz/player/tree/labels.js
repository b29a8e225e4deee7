// Writes on the tree as on a map: at one size whatever the zoom, leaving out what would collide.

import { label, number, particlesText } from "../core/format.js";
import { isFaded } from "./appearance.js";
import { HEIGHT, pill, pillWidth, shortened, widthOf, write } from "./canvas_text.js";
import { drawFrames, drawTitles, opensFrame } from "./nested_frames.js";

const BREATHING_ROOM = 8;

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
  const dots = new Map(spots.map((spot) => [spot.item, spot]));
  const sources = new Set(placed.flatMap(({ item }) => item.node.sources ?? []));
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
  const small = { family: font, size: Math.max(11, size - 1) };
  const titles = drawTitles(pen, placed, scene, small);
  spots.push(...titles);
  drawParticles(pen, placed, spots, scene, small);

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
    // A nested search's title is on its frame.
    const start = (scene.display.label === "state" && node.state) || "start";
    const whole = opensFrame(item) ? start : label(node, scene.display);
    const value = node.value === null ? "" : number(node.value);
    const face = `${isSelected || lit.has(node.id) ? 650 : 450} ${size}px ${font}`;
    const valueWidth = value ? 7 + widthOf(pen, value, face) : 0;
    const toEdge = right - at.x - radius - valueWidth - 12;
    const gap = radius + (isSelected ? 7 : 4);
    const parentAt = item.parent && places.get(item.parent);
    const isLit = isSelected || lit.has(node.id);
    /** @type {(name: string) => Record<string, Spot & { name: string }>} */
    const around = (name) => {
      const width = widthOf(pen, name, face) + valueWidth;
      const box = { item, name, width, height: HEIGHT };
      const centred = Math.max(4, Math.min(at.x - width / 2, right - width - 4));
      return {
        beside: { ...box, left: at.x + gap + 1, top: at.y - HEIGHT / 2 },
        before: { ...box, left: at.x - gap - width, top: at.y - HEIGHT / 2 },
        above: { ...box, left: centred, top: at.y - gap - HEIGHT + 2 },
        under: { ...box, left: centred, top: at.y + gap - 1 },
      };
    };
    const { above, under } = around(shortened(pen, whole, face, Infinity));
    // Between close columns only the lit path is labelled, or labels would bury the tree.
    const crowded = item.children.length && parentAt && at.x - parentAt.x < above.width * 0.8;
    if (crowded && !isLit) continue;
    const offTheEdge = parentAt && parentAt.y < at.y - 1 ? [under, above] : [above, under];
    const { beside, before } = around(shortened(pen, whole, face, Math.max(toEdge, 60)));
    // A lit leaf is often the answer, so it moves off the side sooner than lose its end.
    const uncut = isLit && beside.name !== above.name ? offTheEdge : [];
    // Edges leave a source on its right, where a leaf's label would go.
    const ofLeaf = sources.has(node.id)
      ? [...offTheEdge, before, beside]
      : [...uncut, beside, before];
    const options = item.children.length ? offTheEdge : ofLeaf;
    const free = options.find(
      (option) =>
        isInView(option) && !spots.some((s) => s !== dots.get(item) && overlap(s, option)),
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
  drawFrames(pen, titles, spots, theme);
  return spots;
}

/** @type {(a: Spot, b: Spot) => boolean} */
const overlap = (a, b) => {
  const room = a.width > a.height ? BREATHING_ROOM : 0;
  const across = a.left < b.left + b.width + room && b.left < a.left + a.width + room;
  return across && a.top < b.top + b.height - 1 && b.top < a.top + a.height - 1;
};

/** @type {(pen: CanvasRenderingContext2D, item: Item, at: Point, theme: Scene["theme"], family: string) => Spot} */
const drawStub = (pen, item, { x, y }, theme, family) => {
  const font = { family, size: 11 };
  const text = item.stub?.text ?? "";
  const left = item.stub?.earlier ? x - pillWidth(pen, text, font) + 6 : x - 7;
  return { item, ...pill(pen, text, { x: left, y }, { fill: theme.soft, ink: theme.muted, font }) };
};

/**
 * Each node's particles and weight, on the edge that leads to it. The latest draw stands out.
 * @param {CanvasRenderingContext2D} pen
 * @param {{ item: Item, at: Point, radius: number }[]} placed
 * @param {Spot[]} spots those that it draws are added
 * @param {Scene} scene
 * @param {import("./canvas_text.js").Font} font
 */
function drawParticles(pen, placed, spots, { timeline, theme }, font) {
  const drawn = placed.flatMap((place) => {
    const draw = !place.item.stub && timeline.events.particles(place.item.node.id);
    return draw ? { ...place, draw } : [];
  });
  drawn.sort((a, b) => b.draw.step - a.draw.step || b.draw.copies - a.draw.copies);
  for (const { item, at, radius, draw } of drawn) {
    const text = particlesText(draw);
    const width = pillWidth(pen, text, font);
    const left = Math.max(2, at.x - radius - 5 - width);
    const spot = { item, left, top: at.y - HEIGHT / 2, width, height: HEIGHT };
    const bold = draw.isLatest && draw.copies > 0;
    if (!bold && spots.some((other) => other.item !== item && overlap(other, spot))) continue;
    const [fill, ink] = bold ? [theme.ink, theme.paper] : [theme.soft, theme.muted];
    pill(pen, text, { x: left, y: at.y }, { fill, ink, font });
    spots.push(spot);
  }
}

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
