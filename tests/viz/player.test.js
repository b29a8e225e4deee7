import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Playback } from "../../viz/player/core/playback.js";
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
  for (const at of [0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1, 0, 6, 1]) {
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

function played(...changes) {
  const timeline = new Timeline();
  timeline.append(changes.map((change) => ({ change, why: {} })));
  timeline.seek(Infinity);
  return timeline;
}

const NESTING = [
  { patches: [{ id: 0 }, { id: 1, parent: 0, value: 1 }, { id: 2, parent: 0, value: 2 }] },
  { patches: [{ id: 3, sources: [1] }], events: [{ kind: "open", root: 3, title: "A*" }] },
  { patches: [{ id: 4, parent: 3, value: 99 }], focus: [4] },
  { events: [{ kind: "close", root: 3, answer: 4 }] },
];

test("a nested search hangs below the node that it began from, with room for its title", () => {
  const timeline = played(...NESTING);
  assert.deepEqual(
    timeline.path(timeline.nodes[4]).map(({ id }) => id),
    [0, 1, 3, 4],
  );
  const rank = ranking(timeline.nodes, false);
  assert.deepEqual(timeline.nodes.map(rank), [null, 0, 1, null, null]);
  const { items } = foldTree({ timeline, selected: null, rank }, ROOM, new Map());
  const root = items.find(({ key }) => key === "3");
  assert.deepEqual([root.parent.key, root.column], ["1", 2]);
  assert.ok(root.row >= 1);
});

test("a nested search has no answer until the step that closes it", () => {
  const timeline = played(...NESTING);
  assert.deepEqual(timeline.events.spans, [{ root: 3, title: "A*", running: false, answer: 4 }]);
  timeline.seek(2);
  assert.deepEqual(timeline.events.spans, [{ root: 3, title: "A*", running: true, answer: null }]);
  timeline.seek(0);
  assert.deepEqual(timeline.events.spans, []);
});

test("a loop through a source is refused", () => {
  assert.throws(() => played(...NESTING, { patches: [{ id: 1, parent: 4 }] }), /no tree/);
});

test("a node keeps the particles of its last resampling up to the cursor", () => {
  const draw = (nodes, weights, copies) => ({
    events: [{ kind: "population", nodes, weights, copies }],
  });
  const timeline = played(NESTING[0], draw([1, 2], [0.75, 0.25], [3, 1]), draw([1], [1], [4]));
  assert.deepEqual(timeline.events.particles(1), { step: 2, weight: 1, copies: 4, isLatest: true });
  assert.equal(timeline.events.particles(2).isLatest, false);
  timeline.seek(1);
  assert.deepEqual(timeline.events.particles(1), {
    step: 1,
    weight: 0.75,
    copies: 3,
    isLatest: true,
  });
  timeline.seek(0);
  assert.equal(timeline.events.particles(1), undefined);
});

test("the sources of the current node are never folded away", () => {
  const star = scene(100, () => 0, 0);
  star.timeline.append([
    { change: { patches: [{ id: 100, parent: 1, sources: [98] }], focus: [100] }, why: {} },
  ]);
  star.timeline.seek(1);
  assert.ok(foldTree(star, ROOM, new Map()).items.some(({ key }) => key === "98"));
});

test("a long run's pages are asked for ahead, once each, and folded in order", async () => {
  const [asked, all] = [[], Array.from({ length: 35 }, (_, round) => ({ round }))];
  const progress = async (first) => {
    asked.push(first);
    // Later pages come sooner.
    await new Promise((done) => setTimeout(done, 35 - first));
    const steps = all.slice(first, first + 10).map((change) => ({ change, why: {} }));
    return { run: { steps: 34, status: "failed" }, working: false, steps };
  };
  const playback = new Playback({ progress }, () => {});
  const askedByEachPage = [];
  await playback.open(null, () => askedByEachPage.push(asked.length));
  assert.deepEqual(asked, [0, 10, 20, 30]);
  assert.deepEqual(askedByEachPage, [3, 4, 4]);
  assert.deepEqual(
    playback.timeline.steps.map(({ change }) => change),
    all,
  );
});
