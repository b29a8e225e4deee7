// Turns a run's decisions into questions. A decision is asked about only if a rule that a student
// can apply gives what the run did, each time. Only a run that has none is left to guessing.

import { label, revive } from "../core/format.js";
import { backupsAt, byOneBackup } from "./backups.js";
import { allTie, areBest, figure, ordersOf, rounded } from "./orders.js";

const [MAX_STEPS, MAX_DECISIONS] = [1500, 60];

/** @typedef {{ step: number, nodes: TreeNode[], taken: number[] }} Decision */

/**
 * The timeline stands just before the step.
 * @type {(timeline: Timeline, step: number) => Decision | null}
 */
function expansionAt({ steps, nodes }, step) {
  const only = (/** @type {number} */ at, /** @type {string} */ phase) => {
    const { change } = steps[at] ?? {};
    return change?.phase === phase && change.focus?.length === 1 ? change.focus[0] : null;
  };
  // A step that selects the node gives it away, so the question comes before that one.
  const isSelected = only(step, "select") !== null;
  const id = only(step + Number(isSelected), "expand");
  if (id === null || (isSelected ? only(step, "select") !== id : only(step - 1, "select") === id))
    return null;
  if (nodes[id]?.status !== "open") return null;
  const { nestedRoot } = nodes[id];
  const open = nodes.filter((node) => node.status === "open" && node.nestedRoot === nestedRoot);
  // The run does not record how a nested search orders its frontier.
  return open.length > 1 && nestedRoot === null ? { step, nodes: open, taken: [id] } : null;
}

/** @type {(timeline: Timeline, step: number) => Decision | null} */
function cutAt({ steps, nodes }, step) {
  const { change, why } = steps[step];
  const taken = change.focus ?? [];
  const pruned = (change.patches ?? []).flatMap(({ id, status }) =>
    status === "pruned" ? id : [],
  );
  const listed = (why.rows ?? []).flatMap(([id]) => id ?? []);
  const among = new Set(listed.length ? listed : [...taken, ...pruned]);
  const all = nodes.filter(({ id }) => among.has(id));
  const isACut =
    change.phase === "prune" &&
    all.every(({ id, nestedRoot }) => taken.includes(id) !== pruned.includes(id) && !nestedRoot) &&
    taken.every((id) => among.has(id) && nodes[id]);
  return isACut && taken.length > 0 && all.length > taken.length
    ? { step, nodes: all, taken }
    : null;
}

/**
 * @param {Choice["kind"]} kind
 * @param {Decision[]} decisions
 * @param {string[]} names of the orders to try
 * @param {Display} display
 * @param {number} excused how many decisions a person may have forced
 * @returns {Choice[]}
 */
function byOneOrder(kind, decisions, names, display, excused) {
  const orders = ordersOf(
    display,
    decisions.flatMap(({ nodes }) => nodes),
  );
  for (const { best, merit, shown, has } of names.map((name) => orders[name])) {
    const all = decisions.map(({ step, nodes, taken }) => {
      const options = nodes.map((node) => ({
        id: node.id,
        label: label(node, display),
        merit: merit(node),
        cells: shown.map(([, read]) => read(node)),
        has: has(node),
      }));
      return { kind, step, best, columns: shown.map(([column]) => column), options, taken };
    });
    const fitting = all.filter(({ options, taken }) => areBest(options, taken));
    const decides = fitting.some(({ options }) => !allTie(options));
    if (decides && fitting.length >= all.length - excused) return fitting;
  }
  return [];
}

/**
 * A choice among children by UCT or its like. Its rows end with visits, Q, the bonus and the sum.
 * @type {(timeline: Timeline, step: number, display: Display) => Choice | null}
 */
function descentAt({ steps, nodes }, step, display) {
  const { why, change } = steps[step];
  const rows = why.rule === "upper-bound" ? (why.rows ?? []) : [];
  if (rows.length < 2) return null;
  const rule = why.columns?.at(-1) ?? "UCT";
  const options = rows.map(([id, , written]) => {
    const cells = written.map(revive);
    const [visits, , bonus, score] = cells.slice(-4);
    const sum = `${figure(score - bonus)} + ${figure(bonus)} = ${figure(score)}`;
    return {
      id: Number(id),
      label: label(nodes[Number(id)], display),
      merit: [rounded(score)],
      cells: cells.slice(0, -1),
      has:
        !visits && bonus === Infinity
          ? `no visits, so ${rule} = ∞`
          : `${rule} = ${Number.isFinite(score) ? sum : figure(score)}`,
    };
  });
  const taken = change.focus ?? [];
  if (!areBest(options, taken)) return null;
  const best = `the highest ${rule} = ${display.lower_is_better ? "−" : ""}Q + exploration`;
  options.sort((a, b) => a.id - b.id);
  return { kind: "descend", step, best, columns: why.columns?.slice(0, -1) ?? [], options, taken };
}

/**
 * A node that has just been valued is followed if it is above the threshold, and else pruned.
 * @type {(timeline: Timeline, step: number, display: Display, threshold: number) => Choice | null}
 */
function thresholdAt({ steps, nodes }, step, display, threshold) {
  const [before, { phase, focus }] = [steps[step - 1].change, steps[step].change];
  const node = focus?.length === 1 ? nodes[focus[0]] : undefined;
  if (!node || node.value === null || before.phase !== "evaluate") return null;
  const isAbove = node.value > threshold;
  const wasValued = before.patches?.length === 1 && before.patches[0].id === node.id;
  if (!wasValued || phase !== (isAbove ? "select" : "prune")) return null;
  const options = ["Follow it", "Prune it"].map((label, place) => {
    const merit = [Number(isAbove === (place === 0))];
    return { id: -2 + place, label, merit, cells: [], has: "" };
  });
  const [value, bar] = [figure(node.value), figure(threshold)];
  const words = {
    asks: `“${label(node, display)}” has the value ${value}, and the threshold is ${bar}. Is it followed, or pruned?`,
    hint: "A node is followed only if its value is above the threshold.",
    why: `${value} is ${isAbove ? "" : "not "}above ${bar}, so it is ${isAbove ? "followed" : "pruned"}.`,
  };
  const taken = [options[isAbove ? 0 : 1].id];
  return { kind: "threshold", step, best: "", columns: [], options, taken, words };
}

/**
 * A decision that the figures do not explain. The run's own sentence says what happened.
 * @type {(kind: Choice["kind"], decision: Decision, timeline: Timeline, display: Display) => Choice}
 */
function guess(kind, { step, nodes, taken }, timeline, display) {
  const options = nodes.map((node) => {
    const merit = [Number(taken.includes(node.id))];
    return { id: node.id, label: label(node, display), merit, cells: [node.value], has: "" };
  });
  const words = {
    hint: "The numbers alone do not decide this step, so make your best guess.",
    why: `The numbers alone do not decide this step. ${timeline.steps[step].why.sentence}`,
  };
  return { kind, step, best: "", columns: [display.value_name ?? "value"], options, taken, words };
}

/**
 * The questions about the steps after this one, in order. It leaves the cursor where it was.
 * @param {Timeline} timeline
 * @param {Scene["source"]} source
 * @param {Display} display
 * @param {Summary["settings"]} settings
 * @param {number} after
 * @returns {Promise<Question[]>}
 */
export async function questionsOf(timeline, source, display, settings, after) {
  const last = Math.min(timeline.head, after + MAX_STEPS);
  for (let step = after + 1; step <= last; step++) await timeline.explain(source, step);
  const { cursor } = timeline;
  /** @type {[Decision[], Decision[], Choice[], Omit<Backup, "rule">[]]} */
  const [expansions, cuts, choices, backups] = [[], [], [], []];
  const backsUp = display.traits.includes("backs-up");
  /** @type {<T>(list: T[], found: T | null) => unknown} */
  const add = (list, found) => found && list.push(found);
  for (let step = after + 1; step <= last; step++) {
    if (expansions.length + cuts.length + choices.length >= MAX_DECISIONS) break;
    timeline.seek(step - 1);
    if (!backsUp) add(expansions, expansionAt(timeline, step));
    add(cuts, cutAt(timeline, step));
    add(choices, descentAt(timeline, step, display));
    if (typeof settings.threshold === "number")
      add(choices, thresholdAt(timeline, step, display, settings.threshold));
    backups.push(...backupsAt(timeline, step, display));
  }
  timeline.seek(cursor);
  const forced = timeline.steps.filter(({ change }) => change.phase === "intervene").length;
  // A draw or a model's pick may happen to be the best by value, but that is not its rule.
  const isByFigures =
    !timeline.events.hasParticles && !["stochastic", "model"].includes(`${settings.selection}`);
  const cutOrders = isByFigures ? [backsUp ? "visits" : "value"] : [];
  const ruled = [
    ...byOneOrder("expand", expansions, frontierOrders(display), display, forced),
    ...byOneOrder("prune", cuts, cutOrders, display, forced),
    ...choices,
    ...byOneBackup(backups, forced),
  ];
  const guesses = () => [
    ...expansions.map((decision) => guess("expand", decision, timeline, display)),
    ...cuts.map((decision) => guess("prune", decision, timeline, display)),
  ];
  return (ruled.length ? ruled : guesses()).sort((a, b) => a.step - b.step);
}

/**
 * Another program does not say how it orders its frontier, so every order is tried.
 * @param {Display} display
 */
function frontierOrders({ order, origin, value_name }) {
  const deepest = value_name ? ["deepestBest", "deepest"] : ["deepest"];
  if (origin) return ["value", ...deepest, "shallowest"];
  return order === "deepest" ? deepest : [order];
}
