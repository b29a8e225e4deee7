// A grid search on its map, in the tree's colours.

import { el } from "../core/dom.js";
import { number } from "../core/format.js";
import { fillOf, isFaded } from "./appearance.js";

const PADDING = 10;
const LARGEST_CELL = 96;
// From this size on, a cell has room for its number.
const NUMBERED = 30;

export class MapView {
  element = el("canvas.map", { role: "img", ariaLabel: "The search on its map", hidden: true });
  /** @type {Scene | null} */
  #scene = null;
  #grid = { cell: 1, left: 0, top: 0 };

  /** @param {(id: number | null) => void} onSelect */
  constructor(onSelect) {
    this.element.title = "A cell's number is its h, or else its value";
    this.element.onclick = (/** @type {MouseEvent} */ event) => {
      const { cell, left, top } = this.#grid;
      const [x, y] = [
        Math.floor((event.offsetX - left) / cell),
        Math.floor((event.offsetY - top) / cell),
      ];
      const here =
        this.#scene?.timeline.nodes.filter(({ place }) => place?.[0] === x && place[1] === y) ?? [];
      onSelect((here.findLast((node) => !isFaded(node)) ?? here.at(-1))?.id ?? null);
    };
    new ResizeObserver(() => this.#scene && this.update(this.#scene)).observe(this.element);
  }

  /** @param {Scene} scene */
  update(scene) {
    this.#scene = scene;
    const { board, timeline, theme, selected } = scene;
    const canvas = this.element;
    canvas.hidden = !board;
    if (!board) return;
    const [columns, rows] = [board.rows[0].length, board.rows.length];
    // A wide map goes under the tree, which needs the width more.
    canvas.classList.toggle("sl-wide", columns >= 1.4 * rows);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const exact = Math.min(
      (width - 2 * PADDING) / columns,
      (height - 2 * PADDING) / rows,
      LARGEST_CELL,
    );
    const cell = exact > 3 ? Math.floor(exact) : exact;
    const [left, top] = [
      Math.round((width - cell * columns) / 2),
      Math.round((height - cell * rows) / 2),
    ];
    this.#grid = { cell, left, top };
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    /** @type {CanvasRenderingContext2D} */
    const pen = canvas.getContext("2d");
    // From here on one unit is one cell.
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(cell, 0, 0, cell, left, top);

    pen.fillStyle = theme.soft;
    pen.fillRect(0, 0, columns, rows);
    pen.fillStyle = theme.paper;
    for (let x = 1; x < columns && cell > 8; x++) pen.fillRect(x - 0.5 / cell, 0, 1 / cell, rows);
    for (let y = 1; y < rows && cell > 8; y++) pen.fillRect(0, y - 0.5 / cell, columns, 1 / cell);
    pen.fillStyle = theme.dark ? "#8d96ab" : "#4a5263";
    board.rows.forEach((row, y) => {
      for (const wall of row.matchAll(/#+/g)) pen.fillRect(wall.index, y, wall[0].length, 1);
    });
    drawNodes(pen, scene, cell);
    for (const node of timeline.focus.slice(0, 12))
      drawRoute(pen, timeline.path(node), theme.path, cell);
    if (selected) drawRoute(pen, timeline.path(selected), theme.accent, cell);
    if (cell >= NUMBERED) drawNumbers(pen, scene, cell);
    drawEnd(pen, board.start, "S", theme, cell);
    drawEnd(pen, board.goal, "G", theme, cell);
  }
}

/**
 * Expanded cells are filled; the frontier is dots.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number} cell
 */
function drawNodes(pen, scene, cell) {
  const inset = cell > 8 ? 1 / cell : 0;
  Object.assign(pen, { strokeStyle: scene.theme.muted, lineWidth: 1 / cell });
  // A tree search can have many nodes on one cell; an expanded one is drawn over the others.
  const { nodes } = scene.timeline;
  const expanded = nodes.filter((node) => node.status === "expanded");
  for (const node of [...nodes.filter((node) => node.status !== "expanded"), ...expanded]) {
    if (!node.place || node.status === "discarded") continue;
    const [x, y] = node.place;
    pen.globalAlpha = isFaded(node) ? 0.3 : 1;
    pen.fillStyle = fillOf(node, scene);
    if (node.status === "expanded" || cell < 4) {
      pen.fillRect(x + inset, y + inset, 1 - 2 * inset, 1 - 2 * inset);
    } else {
      pen.beginPath();
      pen.arc(x + 0.5, y + 0.5, cell > 8 ? 0.28 : 0.45, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }
  pen.globalAlpha = 1;
}

/**
 * Each cell's h, or else its value, in its corner.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number} cell
 */
function drawNumbers(pen, { timeline, theme }, cell) {
  const latest = new Map(timeline.nodes.map((node) => [String(node.place), node]));
  for (const { place, h, value } of latest.values()) {
    if (!place || (h ?? value) === null) continue;
    pen.save();
    pen.transform(1 / cell, 0, 0, 1 / cell, place[0], place[1]);
    const size = Math.max(11, 0.3 * cell);
    Object.assign(pen, { font: `700 ${size}px sans-serif`, lineWidth: 3, lineJoin: "round" });
    Object.assign(pen, { strokeStyle: theme.paper, fillStyle: theme.ink });
    pen.strokeText(number(h ?? value), 3, size, cell - 6);
    pen.fillText(number(h ?? value), 3, size, cell - 6);
    pen.restore();
  }
}

/** @type {(pen: CanvasRenderingContext2D, path: TreeNode[], colour: string, cell: number) => void} */
const drawRoute = (pen, path, colour, cell) => {
  pen.beginPath();
  for (const { place } of path) if (place) pen.lineTo(place[0] + 0.5, place[1] + 0.5);
  Object.assign(pen, {
    strokeStyle: colour,
    lineWidth: 3 / cell,
    lineJoin: "round",
    lineCap: "round",
  }).stroke();
};

/** @type {(pen: CanvasRenderingContext2D, place: number[], letter: string, theme: Scene["theme"], cell: number) => void} */
const drawEnd = (pen, [x, y], letter, theme, cell) => {
  pen.save();
  const unit = 1 / Math.min(cell, 36);
  pen.transform(unit, 0, 0, unit, x + 0.5, y + 0.5);
  pen.beginPath();
  pen.arc(0, 0, 8, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: theme.ink }).fill();
  Object.assign(pen, { fillStyle: theme.paper, font: "700 11px sans-serif", textAlign: "center" });
  pen.fillText(letter, 0, 4);
  pen.restore();
};
