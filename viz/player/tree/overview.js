// The whole tree at once. Depth runs to the right, and a node is as tall as its share of all nodes.

import { el } from "../core/dom.js";
import { count, label, valueText } from "../core/format.js";
import { fillOf, isFaded } from "./appearance.js";
import { Hierarchy } from "./hierarchy.js";

const [TOP, BOTTOM, SIDE] = [36, 22, 8];
// Thinner subtrees are drawn together, as a grey band.
const THINNEST = 1;
const LABELLED = { width: 46, height: 15 };

/** @typedef {{ node: TreeNode, column: number, top: number, height: number }} Block */

export class Overview {
  on = false;
  button = el(
    "button.quiet.truth",
    { title: "See the whole tree (O)", onclick: () => this.toggle() },
    "Overview",
  );
  #canvas = el("canvas", { role: "img", ariaLabel: "Overview of the whole tree" });
  #words = el("p.hint");
  element = el(".overview", { hidden: true }, this.#canvas, this.#words);
  /** @type {number | null} the node whose subtree fills the view */
  #top = null;
  /** @type {Block[]} */
  #blocks = [];
  #width = 1;
  /** @type {{ scene: Scene, hierarchy: Hierarchy } | null} */
  #drawn = null;
  #onChange;

  /**
   * @param {(id: number | null) => void} onSelect
   * @param {() => void} onChange
   */
  constructor(onSelect, onChange) {
    this.#onChange = onChange;
    this.#canvas.onclick = (/** @type {MouseEvent} */ event) => {
      const block = this.#blockAt(event);
      if (!block) return;
      const up = block.node.id === this.#top;
      this.zoomTo(up ? block.node.above : block.node.id);
      onSelect(this.#top);
    };
    this.#canvas.onmousemove = (/** @type {MouseEvent} */ event) => {
      const node = this.#blockAt(event)?.node;
      if (!node || !this.#drawn) return this.#canvas.removeAttribute("title");
      const { scene, hierarchy } = this.#drawn;
      const below = count(hierarchy.sizes[node.id] - 1, "node");
      this.#canvas.title = `${label(node, scene.display)}\n${valueText(node)}; ${below} below it`;
    };
    new ResizeObserver(() => this.on && this.#drawn && this.update(this.#drawn.scene)).observe(
      this.element,
    );
  }

  /** Changes whenever it must be drawn again. */
  get view() {
    return `${this.on} ${this.#top}`;
  }

  toggle() {
    this.on = !this.on;
    this.element.hidden = !this.on;
    this.button.ariaPressed = String(this.on);
    this.#onChange();
  }

  /** @param {number | null} id */
  zoomTo(id) {
    this.#top = id;
    this.#onChange();
  }

  /** @param {MouseEvent} event in a grey band, it gives the nearest node to the left */
  #blockAt({ offsetX, offsetY }) {
    const column = Math.floor((offsetX - SIDE) / this.#width);
    const across = (/** @type {Block} */ { top, height }) =>
      offsetY >= top && offsetY < top + height;
    return this.#blocks.findLast((block) => block.column <= column && across(block));
  }

  /** @param {Scene} scene */
  update(scene) {
    const { timeline, theme, selected } = scene;
    const hierarchy = new Hierarchy(timeline.nodes);
    this.#drawn = { scene, hierarchy };
    const zoomed = timeline.nodes[this.#top ?? -1];
    const tops = zoomed ? [zoomed] : hierarchy.roots;
    const [width, height] = [this.element.clientWidth, this.element.clientHeight];
    const total = tops.reduce((sum, { id }) => sum + hierarchy.sizes[id], 0);
    const { blocks, bands, columns } = layOut(hierarchy, tops, (height - TOP - BOTTOM) / total);
    this.#blocks = blocks;
    this.#width = Math.min((width - 2 * SIDE) / columns, 170);
    const where = zoomed ? `from “${label(zoomed, scene.display)}” on` : "in all";
    const how = zoomed
      ? "Click the leftmost block to go up."
      : "Height is a subtree's size. Click to zoom in.";
    this.#words.textContent = `${count(total, "node")} ${where}, ${count(columns, "level")}. ${how}`;

    Object.assign(this.#canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    /** @type {CanvasRenderingContext2D} */
    const pen = this.#canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = theme.line;
    const x = (/** @type {number} */ column) => SIDE + column * this.#width;
    for (const { column, top, height } of bands) pen.fillRect(x(column), top, this.#width, height);
    const lit = timeline.waysTo(timeline.focus.slice(0, 12));
    const picked = timeline.waysTo(selected ? [selected] : []);
    Object.assign(pen, {
      font: `12px ${getComputedStyle(this.element).fontFamily}`,
      textBaseline: "middle",
    });
    for (const block of blocks) this.#paint(pen, block, x(block.column), scene);
    pen.fillStyle = theme.source;
    for (const { node, column, top, height } of blocks)
      if (node.nestedRoot === node.id) pen.fillRect(x(column), top, 2, height);
    for (const { node, column, top, height } of blocks) {
      if (!lit.has(node.id) && !picked.has(node.id)) continue;
      Object.assign(pen, {
        strokeStyle: lit.has(node.id) ? theme.path : theme.accent,
        lineWidth: 2,
      });
      pen.strokeRect(x(column), top, this.#width, height);
    }
  }

  /** @type {(pen: CanvasRenderingContext2D, block: Block, left: number, scene: Scene) => void} */
  #paint = (pen, { node, top, height }, left, scene) => {
    const width = this.#width - Number(this.#width > 6);
    const unvalued = !scene.paint && scene.rank(node) === null && node.status !== "goal";
    const neutral = node.nestedRoot ? scene.theme.source : scene.theme.muted;
    pen.globalAlpha = isFaded(node) ? 0.3 : unvalued ? 0.55 : 1;
    pen.fillStyle = unvalued ? neutral : fillOf(node, scene);
    pen.fillRect(left, top, width, height - Number(height > 4));
    pen.globalAlpha = 1;
    if (width < LABELLED.width || height < LABELLED.height) return;
    const whole = label(node, scene.display);
    const fitting = Math.floor((whole.length * (width - 6)) / pen.measureText(whole).width);
    const text = fitting < whole.length ? `${whole.slice(0, fitting - 1)}…` : whole;
    const onDark = !isFaded(node) && !scene.paint && (scene.rank(node) ?? 1) < 0.55;
    pen.fillStyle = unvalued || isFaded(node) ? scene.theme.ink : onDark ? "#ffffff" : "#1a1d24";
    pen.fillText(text, left + 3, top + height / 2);
  };
}

/**
 * @param {Hierarchy} hierarchy
 * @param {TreeNode[]} tops
 * @param {number} unit the height of one node
 */
function layOut(hierarchy, tops, unit) {
  /** @type {Block[]} */
  const blocks = [];
  /** @type {Omit<Block, "node">[]} */
  const bands = [];
  let columns = 1;
  /** @type {(nodes: TreeNode[], column: number, from: number) => void} */
  const place = (nodes, column, from) => {
    let top = from;
    const isThin = (/** @type {TreeNode} */ { id }) => hierarchy.sizes[id] * unit < THINNEST;
    for (const node of nodes.filter((each) => !isThin(each))) {
      const height = hierarchy.sizes[node.id] * unit;
      blocks.push({ node, column, top, height });
      top += height;
    }
    // Each level of a band is as tall as the nodes at that level or deeper.
    let level = nodes.filter(isThin);
    let deeper = level.reduce((sum, { id }) => sum + hierarchy.sizes[id], 0);
    let at = column;
    for (; level.length; at++) {
      bands.push({ column: at, top, height: deeper * unit });
      deeper -= level.length;
      level = level.flatMap(({ id }) => hierarchy.childrenOf(id));
    }
    columns = Math.max(columns, at, nodes.length && column + 1);
  };
  place(tops, 0, TOP);
  for (const { node, column, top } of blocks)
    place(hierarchy.childrenOf(node.id), column + 1, top + unit / 2);
  return { blocks, bands, columns };
}
