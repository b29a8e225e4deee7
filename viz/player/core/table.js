import { el } from "./dom.js";
import { number, revive } from "./format.js";

const MAX_ROWS = 200;

/**
 * A table of candidates. A row that stands for a node selects it.
 * @param {string[]} columns
 * @param {{ node: number | null, cells: Cell[], chosen?: boolean }[]} rows
 * @param {(id: number) => void} onSelect
 * @param {number} [total] how many rows there would be without the limit
 */
export function table(columns, rows, onSelect, total = rows.length) {
  const shown = rows.slice(0, MAX_ROWS).map((row) => ({ ...row, cells: row.cells.map(revive) }));
  const tags = columns.map((_, i) =>
    shown.some(({ cells }) => typeof cells[i] === "number") ? ".figure" : "",
  );
  const lines = shown.map(({ node, cells, chosen }) => {
    const pick = () => node !== null && onSelect(node);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && pick();
    return el(
      `tr${chosen ? ".chosen" : ""}${node === null ? "" : ".link"}`,
      node === null ? {} : { onclick: pick, onkeydown, tabIndex: 0 },
      ...cells.map((cell, i) =>
        el(
          `td${tags[i] ?? ""}`,
          i ? {} : { title: cell },
          typeof cell === "string" ? cell : number(cell),
        ),
      ),
    );
  });
  const more = total - shown.length;
  return el(
    "table.table",
    {},
    el("thead", {}, el("tr", {}, ...columns.map((name, i) => el(`th${tags[i]}`, {}, name)))),
    el("tbody", {}, ...lines),
    more > 0 && el("caption", {}, `and ${more.toLocaleString("en")} more`),
  );
}
