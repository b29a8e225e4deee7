// Chooses which nodes to draw, folds the rest into counted stubs, and gives each a row and column.

import { Hierarchy } from "./hierarchy.js";

const MAX_ITEMS = 260;
const MAX_FOCUS = 12;
// A deep tree shows a window of its columns, which moves this many at a time.
const WINDOW_STRIDE = 4;
// The rows that a nested search's frame takes, for its title and below it.
const FRAME = { above: 1.5, below: 0.6 };
const MAX_ANSWERS = 40;

/**
 * @param {Pick<Scene, "timeline" | "selected" | "rank" | "interest">} scene
 * @param {{ rows: number, columns: number }} room
 * @param {Map<number, number>} opened how many children to show of nodes whose stub was clicked
 * @returns {{ items: Item[], rows: number, columns: number }}
 */
export function foldTree(scene, room, opened) {
  const { timeline, selected } = scene;
  const anchors = [...(selected ? [selected] : []), ...timeline.focus.slice(0, MAX_FOCUS)];
  const sources = anchors.flatMap((node) => timeline.otherSources(node)).slice(0, MAX_FOCUS);
  const needed = timeline.waysTo([...anchors, ...sources]);
  const hierarchy = new Hierarchy(timeline.nodes, needed);
  const { roots, sizes } = hierarchy;

  const way = anchors.length ? timeline.path(anchors[0]) : [];
  const overflow = way.length + 2 - room.columns;
  const skipped = Math.min(way.length - 1, Math.ceil(overflow / WINDOW_STRIDE) * WINDOW_STRIDE);
  const tops = skipped > 0 ? [way[skipped]] : roots.slice(0, room.rows);
  const shown = choose(scene, tops, hierarchy, needed, room, opened);

  /** @type {Item[]} */
  const items = [];
  let rows = 0;
  /** @type {(node: TreeNode, parent: Item | null, stub?: Item["stub"]) => Item} */
  const add = (node, parent, stub) => {
    const key = stub ? `${stub.earlier ? "above" : "below"} ${node.id}` : String(node.id);
    const item = {
      key,
      node,
      stub,
      parent,
      children: [],
      column: parent ? parent.column + 1 : 0,
      row: 0,
    };
    items.push(item);
    parent?.children.push(item);
    return item;
  };
  /** @type {(node: TreeNode, parent: Item | null) => Item} */
  const place = (node, parent) => {
    const item = add(node, parent);
    const framed = node.nestedRoot === node.id;
    if (framed) rows += FRAME.above;
    const all = hierarchy.childrenOf(node.id);
    for (const child of all) if (shown.has(child.id)) place(child, item);
    const hidden = all.filter((child) => !shown.has(child.id));
    if (hidden.length) {
      const total = hidden.reduce((sum, child) => sum + sizes[child.id], 0);
      const pruned = hidden.every((child) => child.status === "pruned") ? " pruned" : "";
      add(node, item, { text: `+${total.toLocaleString("en")}${pruned}`, earlier: false }).row =
        rows++;
    }
    const below = item.children;
    item.row = below.length ? (below[0].row + below[below.length - 1].row) / 2 : rows++;
    if (framed) rows += FRAME.below;
    return item;
  };
  if (skipped > 0) {
    const above = add(way[skipped - 1], null, { text: `${skipped} up`, earlier: true });
    above.row = place(tops[0], above).row;
  } else {
    for (const top of tops) place(top, null);
  }
  return { items, rows, columns: Math.max(...items.map((item) => item.column)) + 1 };
}

/**
 * Grows the shown set from the top, most telling node first, while there are rows to spare.
 * @param {Pick<Scene, "timeline" | "rank" | "interest">} scene
 * @param {TreeNode[]} tops
 * @param {Hierarchy} hierarchy
 * @param {Set<number>} needed
 * @param {{ rows: number, columns: number }} room
 * @param {Map<number, number>} opened
 */
function choose({ timeline, rank, interest }, tops, hierarchy, needed, room, opened) {
  const touched = new Set((timeline.step.change.patches ?? []).map(({ id }) => id));
  const kept = timeline.waysTo([...opened.keys()].flatMap((id) => timeline.nodes[id] ?? []));
  const answers = timeline.events.spans.flatMap(({ answer }) => timeline.nodes[answer ?? -1] ?? []);
  const answering = timeline.waysTo(answers.slice(-MAX_ANSWERS));
  /** @type {(node: TreeNode) => number[]} */
  const merit = (node) => [
    interest?.(node) ?? 0,
    Number(answering.has(node.id)),
    Number(node.status !== "pruned"),
    Number(touched.has(node.id)),
    Number(node.status === "goal"),
    hierarchy.sizes[node.id],
    rank(node) ?? -1,
  ];
  /** @type {(a: { merit: number[] }, b: { merit: number[] }) => number} */
  const byMerit = (a, b) => {
    const at = a.merit.findIndex((x, i) => x !== b.merit[i]);
    return at < 0 ? 0 : b.merit[at] - a.merit[at];
  };

  const shown = new Set();
  /** @type {Map<number | null, number>} */
  const hiddenBelow = new Map();
  /** @type {{ node: TreeNode, column: number, merit: number[] }[]} */
  const waiting = [];
  let rows = 0;
  // Showing a parent's last hidden child takes the row of its stub.
  const rowsFor = (/** @type {TreeNode} */ node) =>
    Number(hiddenBelow.get(node.above) !== 1) +
    (node.nestedRoot === node.id ? FRAME.above + FRAME.below : 0);

  /** @type {(node: TreeNode, column: number) => void} */
  const show = (node, column) => {
    rows += rowsFor(node);
    shown.add(node.id);
    hiddenBelow.set(node.above, (hiddenBelow.get(node.above) ?? 0) - 1);
    const below = hierarchy.childrenOf(node.id).map((child) => ({
      node: child,
      column: column + 1,
      merit: merit(child),
    }));
    hiddenBelow.set(node.id, below.length);
    const asked = opened.get(node.id) ?? 0;
    below.sort(byMerit).forEach((entry, place) => {
      const wanted = needed.has(entry.node.id) || kept.has(entry.node.id) || place < asked;
      // Among equals, every parent's first child comes before any parent's second.
      entry.merit.push(-place);
      if (wanted && (column < room.columns || kept.has(node.id))) show(entry.node, column + 1);
      else if (column + 2 < room.columns) waiting.push(entry);
    });
  };
  for (const top of tops) show(top, 0);

  while (waiting.length && shown.size < MAX_ITEMS) {
    const best = waiting.reduce(
      (lead, entry, i) => (byMerit(entry, waiting[lead]) < 0 ? i : lead),
      0,
    );
    const [{ node, column }] = waiting.splice(best, 1);
    if (rows + rowsFor(node) <= room.rows || !rowsFor(node)) show(node, column);
  }
  return shown;
}
