// A titled frame round each nested search.

import { HEIGHT, pill } from "./canvas_text.js";

const PADDING = 6;
const LEFT_OF_ROOT = 16;

/** @typedef {import("./labels.js").Spot} Spot */

/** @type {(item: Item) => boolean} */
export const opensFrame = ({ node, stub }) => !stub && node.nestedRoot === node.id;

/** @type {(item: Item) => Item[]} */
const subtree = (item) => [item, ...item.children.flatMap(subtree)];

/**
 * @param {TreeNode} root
 * @param {Scene["timeline"]} timeline
 */
function frameTitle(root, timeline) {
  const span = timeline.events.span(root.id);
  if (!span) return root.action ?? "";
  if (span.running) return `${span.title} · running`;
  return span.answer === null ? `${span.title} · no answer` : span.title;
}

/**
 * Drawn before the labels, which then keep clear of them.
 * @param {CanvasRenderingContext2D} pen
 * @param {{ item: Item, at: Point, radius: number }[]} placed
 * @param {Scene} scene
 * @param {import("./canvas_text.js").Font} font
 * @returns {Spot[]} the outer searches' first
 */
export function drawTitles(pen, placed, { timeline, theme }, font) {
  /** @type {Map<Item, Spot>} */
  const titles = new Map();
  for (const { item: root, at } of placed.filter(({ item }) => opensFrame(item)).reverse()) {
    const members = new Set(subtree(root));
    // A node with children may have its label above it.
    const tops = placed
      .filter(({ item }) => members.has(item))
      .map(
        ({ item, at, radius }) =>
          titles.get(item)?.top ??
          at.y - Math.max(radius, 6) - (item.children.length ? HEIGHT + 3 : 5),
      );
    const corner = { x: at.x - LEFT_OF_ROOT, y: Math.min(...tops) - HEIGHT / 2 - 2 };
    const look = { fill: theme.source, ink: theme.paper, font };
    titles.set(root, { item: root, ...pill(pen, frameTitle(root.node, timeline), corner, look) });
  }
  return [...titles.values()].reverse();
}

/**
 * Drawn after the labels, so that each frame can hold its own.
 * @param {CanvasRenderingContext2D} pen
 * @param {Spot[]} titles
 * @param {Spot[]} spots
 * @param {Scene["theme"]} theme
 */
export function drawFrames(pen, titles, spots, theme) {
  const boxes = [...spots];
  for (const title of titles.toReversed()) {
    const members = new Set(subtree(title.item));
    const inside = boxes.filter((box) => members.has(box.item));
    const left = Math.min(...inside.map((box) => box.left)) - PADDING;
    const right = Math.max(...inside.map((box) => box.left + box.width)) + PADDING;
    const top = title.top + title.height / 2;
    const bottom = Math.max(...inside.map((box) => box.top + box.height)) + 4;
    const frame = { item: title.item, left, top, width: right - left, height: bottom - top };
    boxes.push(frame);
    pen.save();
    // The title sits on the frame's upper edge, which must not cross it.
    pen.beginPath();
    pen.rect(frame.left - 1, frame.top - 1, frame.width + 2, frame.height + 2);
    pen.rect(title.left, title.top, title.width, title.height);
    pen.clip("evenodd");
    pen.beginPath();
    pen.roundRect(frame.left, frame.top, frame.width, frame.height, 7);
    Object.assign(pen, { fillStyle: theme.source, globalAlpha: 0.06 }).fill();
    Object.assign(pen, { strokeStyle: theme.source, lineWidth: 1, globalAlpha: 0.55 }).stroke();
    pen.restore();
  }
}
