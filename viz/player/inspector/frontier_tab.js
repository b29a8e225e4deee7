// The open nodes of the search that is running, best first.

import { el, fill } from "../core/dom.js";
import { count, label } from "../core/format.js";
import { table } from "../core/table.js";

const MAX_ROWS = 100;

export class FrontierTab {
  element = el(".tab");
  #onSelect;

  /** @param {(id: number) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
  }

  /** @param {Scene} scene */
  update({ timeline, display, rank, selected, run }) {
    const nested = timeline.events.spans.findLast(({ running }) => running);
    /** @type {(node: TreeNode) => number} */
    const merit = (node) => {
      // The run does not record how a nested search orders its frontier.
      if (nested) return -node.id;
      if (display.order === "value") return rank(node) ?? -1;
      return display.order === "deepest" ? node.depth : -node.depth;
    };
    const latestFirst = run.settings.ties === "last" ? -1 : 1;
    const open = timeline.nodes
      .filter((node) => node.status === "open" && node.nestedRoot === (nested?.root ?? null))
      .map((node) => ({ node, merit: merit(node) }));
    open.sort((a, b) => b.merit - a.merit || latestFirst * (a.node.id - b.node.id));
    const top = open.slice(0, MAX_ROWS).map(({ node }) => node);
    /** @type {[string, (node: TreeNode) => Cell][]} */
    const columns = [
      ["id", (node) => node.id],
      ["node", (node) => label(node, display)],
      ["depth", (node) => node.depth],
      ["g", (node) => node.g],
    ];
    if (top.some((node) => node.h !== null)) columns.push(["h", (node) => node.h]);
    if (top.some((node) => node.visits)) columns.push(["visits", (node) => node.visits]);
    const valueName = nested
      ? top.some((node) => node.value !== null) && "value"
      : display.value_name;
    if (valueName) {
      columns.push([
        valueName,
        (node) => (node.unparsed && node.value === null ? "unparsed" : node.value),
      ]);
    }
    const rows = top.map((node) => ({
      node: node.id,
      cells: columns.map(([, cell]) => cell(node)),
      chosen: node.id === selected?.id,
    }));
    const order = nested ? "oldest" : display.order === "value" ? "best" : display.order;
    const where = nested ? ` in the nested search (${nested.title})` : "";
    fill(
      this.element,
      el(
        "p.hint",
        {},
        open.length
          ? `${count(open.length, "open node")}${where}, ${order} first.`
          : `No node is open${where}.`,
      ),
      open.length > 0 &&
        table(
          columns.map(([name]) => name),
          rows,
          this.#onSelect,
          open.length,
        ),
    );
  }
}
