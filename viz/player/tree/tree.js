// The tree on one lasting vis-network canvas. Each step sends it only what changed.

import { el } from "../core/dom.js";
import { statusText } from "../core/format.js";
import { edgeMark, nodeMark, sourceMarks } from "./appearance.js";
import { foldTree } from "./folding.js";
import { drawLabels, itemAt } from "./labels.js";

const MARGIN = { left: 52, right: 130, top: 38, bottom: 22 };
const GAP = { column: [26, 260], row: [15, 56] };
const LARGE_TYPE = 18;
const HURRIED_MS = 80;
const GLIDE_MS = 260;
const OPENED_AT_ONCE = 40;

const OPTIONS = {
  physics: false,
  // Its own resizing changes the zoom; see the ResizeObserver below.
  autoResize: false,
  layout: { improvedLayout: false },
  interaction: { dragNodes: false, selectable: false, zoomSpeed: 0.6 },
  nodes: { chosen: false },
  edges: {
    chosen: false,
    smooth: { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.55 },
  },
};

/** @type {(value: number, range: number[]) => number} */
const clamp = (value, [low, high]) => Math.max(low, Math.min(high, value));

export class TreeView {
  element = el(".canvas", { role: "img", ariaLabel: "The search tree" });
  /** The view fits the tree until the user zooms or pans. */
  fitting = true;

  #nodes = new vis.DataSet();
  #edges = new vis.DataSet();
  #network = new vis.Network(this.element, { nodes: this.#nodes, edges: this.#edges }, OPTIONS);
  /** @type {Map<string, string>} the marks last sent, as JSON */
  #sent = new Map();
  /** @type {Map<string, { item: Item, from: Point, to: Point, radius: number }>} */
  #drawn = new Map();
  /** @type {Map<number, number>} */
  #opened = new Map();
  /** @type {import("./labels.js").Spot[]} */
  #spots = [];
  /** @type {Set<number>} */
  #lit = new Set();
  /** @type {Scene | null} */
  #scene = null;
  #gaps = { x: 100, y: 20 };
  /** Above 1 in presenter mode, where everything grows with the type. */
  #size = 1;
  #hurried = false;
  #calming = 0;
  #frame = 0;
  #updatedAt = 0;

  /** @param {(id: number | null) => void} onSelect */
  constructor(onSelect) {
    const network = this.#network;
    network.on("afterDrawing", (/** @type {CanvasRenderingContext2D} */ pen) => this.#label(pen));
    for (const event of ["zoom", "dragging"]) {
      network.on(event, () => {
        this.fitting = false;
      });
    }
    network.on("click", (/** @type {{ pointer: { DOM: Point } }} */ { pointer }) => {
      const item = this.#itemAt(pointer.DOM);
      if (item?.stub && !item.stub.earlier) this.#open(item);
      else onSelect(item ? item.node.id : null);
    });
    this.element.addEventListener("mousemove", (/** @type {MouseEvent} */ event) => {
      const item = this.#itemAt({ x: event.offsetX, y: event.offsetY });
      this.element.style.cursor = item ? "pointer" : "grab";
      this.element.title = item && this.#scene ? hint(item, this.#scene.display) : "";
    });
    new ResizeObserver(() => {
      if (!this.element.clientHeight) return;
      const camera = { position: network.getViewPosition(), scale: this.zoom };
      network.setSize(`${this.element.clientWidth}px`, `${this.element.clientHeight}px`);
      // vis-network rescales when its canvas changes size, as it does when a banner appears.
      network.moveTo(camera);
      this.#refresh();
    }).observe(this.element);
  }

  /** @returns {number} */
  get zoom() {
    return this.#network.getScale();
  }

  /**
   * Where a node or stub is on the canvas, in pixels.
   * @param {string} key
   * @returns {Point | undefined}
   */
  locate(key) {
    const body = this.#network.body.nodes[key];
    return body && this.#network.canvasToDOM(body);
  }

  /** The ends of each edge, as the keys of nodes or stubs. */
  get edges() {
    return this.#edges.map((/** @type {{ from: string, to: string }} */ e) => [e.from, e.to]);
  }

  /** Show the whole tree again, with opened stubs folded. */
  fit() {
    this.fitting = true;
    this.#opened.clear();
    this.#refresh();
  }

  /** @param {Point} point */
  #itemAt({ x, y }) {
    return itemAt(this.#spots, { x: x / this.#size, y: y / this.#size });
  }

  /** @param {Item} stub */
  #open({ node, parent }) {
    this.#opened.set(node.id, (parent?.children.length ?? 0) + OPENED_AT_ONCE);
    this.#refresh();
  }

  #refresh() {
    if (this.#scene) this.update(this.#scene);
  }

  /** @param {Scene} scene */
  update(scene) {
    this.#scene = scene;
    if (!this.element.clientHeight) return;
    const type = Number.parseFloat(getComputedStyle(this.element).fontSize);
    this.#size = type > LARGE_TYPE ? type / 16 : 1;
    const width = this.element.clientWidth / this.#size - MARGIN.left - MARGIN.right;
    const height = this.element.clientHeight / this.#size - MARGIN.top - MARGIN.bottom;
    const room = {
      rows: Math.max(8, Math.floor(height / GAP.row[0]) + 1),
      columns: Math.max(9, Math.floor(width / GAP.column[0]) + 1),
    };
    const { items, rows, columns } = foldTree(scene, room, this.#opened);
    if (this.fitting) {
      const y = clamp(height / Math.max(rows - 1, 1), [GAP.row[0] / 3, GAP.row[1]]);
      this.#gaps = { x: clamp(width / Math.max(columns - 1, 1), GAP.column), y };
      const span = { x: this.#gaps.x * (columns - 1), y: y * (rows - 1) };
      const scale = Math.min(
        1,
        Math.max(width, 100) / (span.x || 1),
        Math.max(height, 100) / (span.y || 1),
      );
      const position = {
        x: (this.element.clientWidth / 2 / this.#size - MARGIN.left) / scale,
        y: (MARGIN.bottom - MARGIN.top) / 2,
      };
      this.#network.moveTo({ position, scale: scale * this.#size });
    }
    this.#send(scene, items, this.#targets(items, rows));
    this.#glide();
  }

  /**
   * @param {Item[]} items
   * @param {number} rows
   * @returns {Point[]}
   */
  #targets(items, rows) {
    const points = items.map(({ column, row }) => ({
      x: column * this.#gaps.x,
      y: (row - (rows - 1) / 2) * this.#gaps.y,
    }));
    if (this.fitting) return points;
    // Once the user has chosen a view, what is nearest its centre stays put as the tree grows.
    const centre = this.#network.getViewPosition();
    let shift = { x: 0, y: 0, distance: Infinity };
    items.forEach(({ key }, i) => {
      const was = this.#drawn.get(key)?.to;
      const distance = was ? Math.hypot(was.x - centre.x, was.y - centre.y) : Infinity;
      if (was && distance < shift.distance)
        shift = { x: was.x - points[i].x, y: was.y - points[i].y, distance };
    });
    return points.map(({ x, y }) => ({ x: x + shift.x, y: y + shift.y }));
  }

  /**
   * @param {Scene} scene
   * @param {Item[]} items
   * @param {Point[]} targets
   */
  #send(scene, items, targets) {
    const { timeline, selected } = scene;
    this.#lit = timeline.waysTo(timeline.focus.slice(0, 50));
    const picked = timeline.waysTo(selected ? [selected] : []);
    const scale = {
      radius: clamp(Math.min(this.#gaps.y * 0.38, this.#gaps.x * 0.25), [3, 9]),
      mostVisits: Math.max(...items.map(({ node }) => node.visits)),
    };
    const [before, sent] = [this.#drawn, this.#sent];
    this.#drawn = new Map();
    this.#sent = new Map();
    /** @type {(name: string, mark: object) => boolean} */
    const isNews = (name, mark) =>
      this.#sent.set(name, JSON.stringify(mark)).get(name) !== sent.get(name);
    /** @type {{ nodes: object[], edges: object[] }} */
    const news = { nodes: [], edges: [] };
    items.forEach((item, i) => {
      const body = before.has(item.key) && this.#network.body.nodes[item.key];
      // A new node grows out of its parent.
      const origin = body || (item.parent && this.#drawn.get(item.parent.key)?.from) || targets[i];
      const from = { x: origin.x, y: origin.y };
      const mark = nodeMark(item, scene, scale);
      this.#drawn.set(item.key, { item, from, to: targets[i], radius: mark.size });
      if (isNews(`node ${item.key}`, mark)) news.nodes.push({ ...mark, ...from });
      const edge = item.parent && edgeMark(item, scene, this.#lit, picked);
      if (edge && isNews(`edge ${item.key}`, edge)) news.edges.push(edge);
    });
    for (const item of items)
      for (const edge of sourceMarks(item, scene, (key) => this.#drawn.has(key)))
        if (isNews(`edge ${edge.id}`, edge)) news.edges.push(edge);
    /** @type {string[]} */
    const edges = this.#edges.getIds();
    this.#edges.remove(edges.filter((id) => !this.#sent.has(`edge ${id}`)));
    this.#nodes.remove([...before.keys()].filter((key) => !this.#drawn.has(key)));
    this.#nodes.update(news.nodes);
    this.#edges.update(news.edges);
  }

  #glide() {
    const start = performance.now();
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    // Steps that come faster than a glide would never be seen to arrive.
    const duration =
      calm || start - this.#updatedAt < 60 ? 0 : Math.min(GLIDE_MS, start - this.#updatedAt);
    this.#hurried = start - this.#updatedAt < HURRIED_MS;
    clearTimeout(this.#calming);
    if (this.#hurried) this.#calming = setTimeout(() => this.#glide(), 1.5 * HURRIED_MS);
    this.#updatedAt = start;
    const frame = () => {
      const time = duration ? Math.min(1, (performance.now() - start) / duration) : 1;
      const eased = 1 - (1 - time) ** 3;
      for (const [key, { from, to }] of this.#drawn) {
        const at = { x: from.x + (to.x - from.x) * eased, y: from.y + (to.y - from.y) * eased };
        Object.assign(this.#network.body.nodes[key], at);
      }
      this.#network.body.emitter.emit("_requestRedraw");
      this.element.ariaBusy = String(time < 1 || this.#hurried);
      if (time < 1) this.#frame = requestAnimationFrame(frame);
    };
    cancelAnimationFrame(this.#frame);
    frame();
  }

  /** @param {CanvasRenderingContext2D} pen */
  #label(pen) {
    if (!this.#scene) return;
    const size = this.#size;
    const placed = [...this.#drawn].flatMap(([key, { item, radius }]) => {
      const at = this.locate(key);
      const point = at && { x: at.x / size, y: at.y / size };
      return point ? [{ item, at: point, radius: (radius * this.zoom) / size }] : [];
    });
    const ratio = (size * pen.canvas.width) / pen.canvas.clientWidth;
    pen.save();
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#spots = drawLabels(
      pen,
      placed,
      this.#scene,
      this.#lit,
      getComputedStyle(this.element),
      this.#hurried,
    );
    pen.restore();
  }
}

/**
 * @param {Item} item
 * @param {Display} display
 */
function hint({ node, stub }, display) {
  if (stub) return stub.earlier ? "Go to the earlier moves" : "Unfold";
  return [`Node ${node.id}, ${statusText(node, display)}`, node.action, node.state]
    .filter(Boolean)
    .join("\n");
}
