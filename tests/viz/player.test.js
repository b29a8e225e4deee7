import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { ranking } from "../../viz/player/core/theme.js";
import { Timeline } from "../../viz/player/core/timeline.js";
import { foldTree } from "../../viz/player/tree/folding.js";

const vectors = JSON.parse(
  readFileSync(new URL("../data/fold_vectors.json", import.meta.url)),
).steps;
const SPELLING = { Infinity: "inf", "-Infinity": "-inf", NaN: "nan" };
const strict = (value) => (typeof value === "number" ? (SPELLING[value] ?? value) : value);

test("the fold matches the shared vectors, forwards and backwards", () => {
  const timeline = new Timeline();
  timeline.append(vectors.map(({ change }) => ({ change, why: {} })));
  for (const at of [0, 1, 2, 3, 4, 3, 2, 1, 0, 4, 1]) {
    timeline.seek(at);
    assert.equal(timeline.nodes.length, vectors[at].tree.length);
    vectors[at].tree.forEach((fields, id) => {
      for (const [name, value] of Object.entries(fields))
        assert.deepEqual(strict(timeline.nodes[id][name]), value);
    });
  }
  timeline.seek(2);
  assert.equal(timeline.nodes[1].value, Infinity);
});

function scene(size, parentOf, focus) {
  const timeline = new Timeline();
  const patches = Array.from({ length: size }, (_, id) => ({
    id,
    parent: id ? parentOf(id) : null,
    value: id % 7,
  }));
  timeline.append([{ change: { patches, focus: [focus] }, why: {} }]);
  timeline.seek(0);
  return { timeline, selected: null, rank: ranking(timeline.nodes, false) };
}

const ROOM = { rows: 25, columns: 20 };
const drawnAndCounted = (items) =>
  items.reduce((sum, { stub }) => sum + (stub ? Number(stub.text.replace(/\D/g, "")) : 1), 0);

test("a large tree folds to its room, keeps the current path, and counts what it hides", () => {
  const { items, rows } = foldTree(
    scene(5000, (id) => Math.floor((id - 1) / 6), 4999),
    ROOM,
    new Map(),
  );
  assert.ok(rows <= ROOM.rows);
  assert.ok(items.some(({ key }) => key === "4999"));
  assert.equal(drawnAndCounted(items), 5000);
  assert.equal(new Set(items.map(({ row, column }) => `${row} ${column}`)).size, items.length);
});

test("an opened stub shows more children", () => {
  const star = scene(100, () => 0, 0);
  assert.equal(foldTree(star, ROOM, new Map()).rows, 25);
  assert.equal(foldTree(star, ROOM, new Map([[0, 200]])).rows, 99);
});

test("a chain 10,000 deep shows a window around the focus", () => {
  const { items, columns } = foldTree(
    scene(10000, (id) => id - 1, 7000),
    ROOM,
    new Map(),
  );
  assert.ok(columns <= ROOM.columns + 1);
  assert.ok(items.some(({ key }) => key === "7000"));
  assert.equal(drawnAndCounted(items), 10000);
});

test("colours go by rank, and NaN has none", () => {
  const nodes = [0.001, 1, 60, Infinity, NaN, null].map((value) => ({ value }));
  assert.deepEqual(nodes.map(ranking(nodes, false)), [0, 1 / 3, 2 / 3, 1, null, null]);
  assert.deepEqual(nodes.map(ranking(nodes, true)), [1, 2 / 3, 1 / 3, 0, null, null]);
});
