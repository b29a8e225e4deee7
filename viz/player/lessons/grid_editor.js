// A dialog in which to draw a grid's walls, and drag its start and goal.

import { el, fill } from "../core/dom.js";
import { loadStylesAndTree } from "../core/embedding.js";
import { themeOf } from "../core/theme.js";

const [SMALLEST, WIDEST, TALLEST] = [2, 40, 25];
/** @type {Record<string, string>} */
const KINDS = { ".": "free", "#": "wall", S: "start", G: "goal" };

/**
 * Null for a map that is too large to draw, or not in the plain form.
 * @param {string} text
 */
export function cellsOf(text) {
  const rows = text
    .trim()
    .split("\n")
    .map((row) => [...row.replaceAll(/\s/g, "").toUpperCase()]);
  const all = rows.flat().join("");
  const once = (/** @type {string} */ mark) => all.split(mark).length === 2;
  const fits = rows.length <= TALLEST && rows.every((row) => row.length === rows[0].length);
  const plain = /^[.#SG]+$/.test(all) && once("S") && once("G");
  return fits && plain && rows[0].length <= WIDEST ? rows : null;
}

class GridEditor {
  #board = el(".squares", { tabIndex: 0, role: "application", ariaLabel: "The map" });
  /** The cell that the keyboard is on. */
  #cursor = { x: 0, y: 0 };
  #size = el("span.muted");
  /** What the pointer lays down while it is held. */
  #held = "";
  #cells;
  element;

  /**
   * @param {string[][]} cells
   * @param {(text: string) => void} onDone
   */
  constructor(cells, onDone) {
    this.#cells = cells;
    /** @type {(text: string, onclick: () => void, ariaLabel?: string) => HTMLElement} */
    const button = (text, onclick, ariaLabel) => el("button.outline", { onclick, ariaLabel }, text);
    const done = () => {
      this.element.close();
      onDone(this.#cells.map((row) => row.join("")).join("\n"));
    };
    this.element = el(
      "dialog.player.grid-editor",
      { role: "dialog", ariaLabel: "Draw the map", onclose: () => this.element.remove() },
      el("p", {}, "Drag to draw walls, or from a wall to erase them. Drag S and G to move them."),
      el(
        "p.hint",
        {},
        "By keyboard: the arrows move, Space toggles a wall, and S or G places one.",
      ),
      this.#board,
      el(
        "footer",
        {},
        button("−", () => this.#resize(-1, 0), "Narrower"),
        "width",
        button("+", () => this.#resize(1, 0), "Wider"),
        button("−", () => this.#resize(0, -1), "Shorter"),
        "height",
        button("+", () => this.#resize(0, 1), "Taller"),
        this.#size,
        el("button.quiet", { onclick: () => this.#replace("#") }, "Clear walls"),
        el("button.quiet", { onclick: () => this.element.close() }, "Cancel"),
        el("button.play", { onclick: done }, "Use this map"),
      ),
    );
    this.#listen();
    this.#draw();
  }

  #listen() {
    const board = this.#board;
    let last = { x: 0, y: 0 };
    /** @type {(event: PointerEvent) => Point} in cells */
    const pointOf = ({ clientX, clientY }) => {
      const { left, top, width } = board.getBoundingClientRect();
      const cell = width / this.#cells[0].length;
      return { x: (clientX - left) / cell, y: (clientY - top) / cell };
    };
    board.onpointerdown = (/** @type {PointerEvent} */ event) => {
      last = pointOf(event);
      const under = this.#cells[Math.floor(last.y)]?.[Math.floor(last.x)] ?? "";
      this.#held = { ".": "#", "#": "." }[under] ?? under;
      board.setPointerCapture(event.pointerId);
      board.onpointermove(event);
    };
    board.onpointermove = (/** @type {PointerEvent} */ event) => {
      if (!this.#held) return;
      const now = pointOf(event);
      // A quick stroke skips cells between its events.
      const parts = Math.ceil(3 * Math.hypot(now.x - last.x, now.y - last.y)) || 1;
      for (let i = 1; i <= parts; i++)
        this.#lay(last.x + ((now.x - last.x) * i) / parts, last.y + ((now.y - last.y) * i) / parts);
      last = now;
      this.#draw();
    };
    board.onkeydown = (/** @type {KeyboardEvent} */ event) => this.#onKey(event);
    board.onlostpointercapture = () => {
      this.#held = "";
    };
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [key, { x, y }] = [event.key.toUpperCase(), this.#cursor];
    const move = { ARROWLEFT: [-1, 0], ARROWRIGHT: [1, 0], ARROWUP: [0, -1], ARROWDOWN: [0, 1] }[
      key
    ];
    if (move) {
      if (this.#cells[y + move[1]]?.[x + move[0]])
        this.#cursor = { x: x + move[0], y: y + move[1] };
    } else if ([" ", "S", "G"].includes(key)) {
      this.#held = key.trim() || (this.#cells[y][x] === "#" ? "." : "#");
      this.#lay(x, y);
      this.#held = "";
    } else return;
    event.preventDefault();
    this.#draw();
  }

  /** @type {(x: number, y: number) => void} */
  #lay = (x, y) => {
    const row = this.#cells[Math.floor(y)];
    const isEnd = "SG".includes(this.#held);
    if (!(isEnd ? ["."] : [".", "#"]).includes(row?.[Math.floor(x)])) return;
    if (isEnd) this.#replace(this.#held);
    row[Math.floor(x)] = this.#held;
  };

  /** @param {string} mark */
  #replace(mark) {
    for (const row of this.#cells)
      row.splice(0, row.length, ...row.map((c) => (c === mark ? "." : c)));
    this.#draw();
  }

  /** @type {(across: number, down: number) => void} */
  #resize = (across, down) => {
    const [width, height] = [this.#cells[0].length + across, this.#cells.length + down];
    if (Math.min(width, height) < SMALLEST || width > WIDEST || height > TALLEST) return;
    const cells = Array.from({ length: height }, (_, y) =>
      Array.from({ length: width }, (_, x) => this.#cells[y]?.[x] ?? "."),
    );
    // An end that fell off the edge comes to the nearest cell.
    this.#cells.forEach((row, y) => {
      row.forEach((mark, x) => {
        if (!"SG".includes(mark) || (x < width && y < height)) return;
        const [line, at] = [cells[Math.min(y, height - 1)], Math.min(x, width - 1)];
        line["SG".includes(line[at]) ? (at || 2) - 1 : at] = mark;
      });
    });
    [this.#cells, this.#cursor] = [cells, { x: 0, y: 0 }];
    this.#draw();
  };

  #draw() {
    const [columns, rows] = [this.#cells[0].length, this.#cells.length];
    this.#board.style = `--columns:${columns};--rows:${rows}`;
    this.#size.textContent = `${columns} × ${rows}`;
    const square = (/** @type {string} */ c) => el(`i.${KINDS[c]}`, {}, "SG".includes(c) && c);
    fill(this.#board, ...this.#cells.flat().map(square));
    this.#board.children[this.#cursor.y * columns + this.#cursor.x].classList.add("sl-cursor");
  }
}

/**
 * @param {string[][]} cells
 * @param {Element} near it takes its theme and type from here
 * @param {(text: string) => void} onDone
 */
export function editGrid(cells, near, onDone) {
  const { element } = new GridEditor(cells, onDone);
  element.classList.toggle("sl-dark", themeOf(near).dark);
  near.append(element);
  element.showModal();
}

/**
 * As a Streamlit component: a button that opens the editor on the form's map.
 * @param {{ data: { text: string, example: string }, parentElement: HTMLElement, setTriggerValue: (name: string, value: string) => void }} component
 */
export async function mount({ data, parentElement, setTriggerValue }) {
  await loadStylesAndTree();
  const button = parentElement.querySelector("button") ?? el("button.draw", {}, "✎ Draw the map");
  parentElement.append(button);
  const cells = () => cellsOf(data.text) ?? cellsOf(data.example) ?? [];
  const page = document.querySelector(".stApp") ?? document.body;
  button.onclick = () => editGrid(cells(), page, (text) => setTriggerValue("map", text));
}
