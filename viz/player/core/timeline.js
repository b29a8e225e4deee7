// The recorded steps, and the tree as it stood at the cursor. Its twin is engine/record/replay.py.

import { Events } from "./events.js";
import { revive } from "./format.js";

const FIGURES = /** @type {const} */ (["value", "g", "h", "reward"]);

/** @type {Omit<TreeNode, "id">} */
const BLANK_NODE = {
  parent: null,
  action: null,
  state: null,
  depth: 0,
  status: "open",
  value: null,
  visits: 0,
  g: null,
  h: null,
  reward: null,
  unparsed: false,
  imagined: false,
  place: null,
  sources: null,
  fields: null,
  above: null,
  nestedRoot: null,
};

/** @typedef {{ step: number, patch: Patch, node: TreeNode, before: Version | undefined }} Version */

/** @type {Step["why"]} */
export const UNEXPLAINED = { sentence: "" };
const EXPLAINED_AT_ONCE = 50;

/**
 * Spelled out, as spreading patches of many shapes is much slower.
 * @type {(old: Omit<TreeNode, "id">, patch: Patch) => TreeNode}
 */
const patched = (old, patch) => ({
  id: patch.id,
  parent: patch.parent === undefined ? old.parent : patch.parent,
  action: patch.action === undefined ? old.action : patch.action,
  state: patch.state === undefined ? old.state : patch.state,
  depth: patch.depth ?? old.depth,
  status: patch.status ?? old.status,
  value: patch.value === undefined ? old.value : patch.value,
  visits: patch.visits ?? old.visits,
  g: patch.g === undefined ? old.g : patch.g,
  h: patch.h === undefined ? old.h : patch.h,
  reward: patch.reward === undefined ? old.reward : patch.reward,
  unparsed: patch.unparsed ?? old.unparsed,
  imagined: patch.imagined ?? old.imagined,
  place: patch.place === undefined ? old.place : patch.place,
  sources: patch.sources ?? old.sources,
  fields: old.fields,
  above: old.above,
  nestedRoot: old.nestedRoot,
});

export class Timeline {
  /** @type {Step[]} */
  steps = [];
  /** @type {TreeNode[]} */
  nodes = [];
  cursor = -1;
  events = new Events(this);
  /** Whether any node has a source besides its parent. */
  hasMerges = false;
  hasNesting = false;
  /** @type {Set<number>} the nodes whose move was made for real, in a closed loop */
  made = new Set();
  /** @type {{ step: number, heuristic: Heuristic }[]} */
  heuristics = [];
  /** @type {Map<string, { step: number, fault: Fault }>} */
  #faults = new Map();
  /** @type {Version[]} each node's last, from which the earlier ones hang */
  #latest = [];
  /** @type {number[]} how many nodes there are after each step */
  #sizes = [];
  /** @type {Map<number, Promise<void>>} */
  #explaining = new Map();

  get head() {
    return this.steps.length - 1;
  }

  get step() {
    return this.steps[this.cursor];
  }

  /** The nodes that the current step is about. */
  get focus() {
    return (this.step.change.focus ?? []).map((id) => this.nodes[id]);
  }

  /** @param {Step[]} steps */
  append(steps) {
    for (const step of steps) {
      const { change } = step;
      const at = this.steps.push(step) - 1;
      for (const patch of change.patches ?? []) {
        for (const name of FIGURES)
          if (typeof patch[name] === "string") patch[name] = revive(patch[name]);
        const before = this.#latest[patch.id];
        const node = patched(before?.node ?? BLANK_NODE, patch);
        if (change.fields?.[patch.id]) node.fields = change.fields[patch.id];
        if (patch.parent !== undefined || patch.sources) this.#attach(node, !before);
        this.#latest[patch.id] = { step: at, patch, before, node };
      }
      for (const event of change.events ?? []) this.events.add(event, at);
      this.#sizes.push(this.#latest.length);
      if (change.phase === "act") this.made.add(change.focus?.[0] ?? 0);
      for (const heuristic of change.heuristics ?? [])
        this.heuristics.push({ step: at, heuristic });
      this.#noteFaults(at);
    }
  }

  /**
   * A nested search's root has no parent. It is drawn below its source, so all views see one tree.
   * @param {TreeNode} node
   * @param {boolean} isNew
   */
  #attach(node, isNew) {
    const sources = node.sources ?? [];
    const nested = node.parent === null && sources[0] < node.id;
    node.above = nested ? sources[0] : node.parent;
    node.nestedRoot = nested ? node.id : (this.#latest[node.parent ?? -1]?.node.nestedRoot ?? null);
    this.hasNesting ||= nested;
    this.hasMerges ||= sources.length > Number(nested);
    if (isNew || !this.hasNesting) return;
    // An imported file is checked for loops of parents, but not for loops through sources.
    for (let up = node.above; up !== null; up = this.#latest[up]?.node.above ?? null)
      if (up === node.id) throw new Error(`Node ${up} is below itself, so this is no tree.`);
  }

  /** @param {number} step */
  #noteFaults(step) {
    const { faults } = this.steps[step].why;
    if (faults)
      for (const [id, fault] of Object.entries(faults)) this.#faults.set(id, { step, fault });
  }

  /**
   * A long run comes without its explanations, which are most of its size. This fetches those
   * around a step. It gives nothing to wait for if they are here.
   * @param {Scene["source"]} source
   * @param {number} step
   */
  explain(source, step) {
    if (this.steps[step]?.why !== UNEXPLAINED) return undefined;
    const first = step - (step % EXPLAINED_AT_ONCE);
    if (!this.#explaining.has(first)) {
      const arrival = source.whys(first, first + EXPLAINED_AT_ONCE - 1).then((whys) => {
        whys.slice(0, this.steps.length - first).forEach((why, i) => {
          this.steps[first + i].why = why;
          this.#noteFaults(first + i);
        });
      });
      this.#explaining.set(
        first,
        arrival.finally(() => this.#explaining.delete(first)),
      );
    }
    return this.#explaining.get(first);
  }

  /**
   * The steps up to the cursor that carry this, the latest first.
   * @param {"belief" | "candidates" | "look"} field
   */
  carrying(field) {
    return this.steps
      .slice(0, this.cursor + 1)
      .flatMap(({ change }, step) => (change[field] ? { step, change } : []))
      .reverse();
  }

  /**
   * Why a heuristic has failed, if it has by the cursor.
   * @param {string} id
   */
  faultOf(id) {
    const found = this.#faults.get(id);
    return found && found.step <= this.cursor ? found.fault : undefined;
  }

  /** @param {number} target */
  seek(target) {
    const goal = Math.max(0, Math.min(target, this.head));
    const [from, to] = [Math.min(goal, this.cursor), Math.max(goal, this.cursor)];
    const { nodes } = this;
    const size = this.#sizes[goal];
    const set = (/** @type {number} */ id) => {
      let version = this.#latest[id];
      while (version.before && version.step > goal) version = version.before;
      nodes[id] = version.node;
    };
    nodes.length = Math.min(nodes.length, size);
    // A long jump is quicker node by node than step by step.
    if (to - from > size / 8) for (let id = 0; id < size; id++) set(id);
    else
      for (let at = from + 1; at <= to; at++)
        for (const { id } of this.steps[at].change.patches ?? []) if (id < size) set(id);
    this.cursor = goal;
  }

  /**
   * From a root down to the node, into any nested search.
   * @param {TreeNode} node
   */
  path(node) {
    const path = [node];
    for (let up = node.above; up !== null; up = this.nodes[up].above) path.push(this.nodes[up]);
    return path.reverse();
  }

  /**
   * The ids on the ways to these nodes.
   * @param {TreeNode[]} nodes
   */
  waysTo(nodes) {
    return new Set(nodes.flatMap((node) => this.path(node).map(({ id }) => id)));
  }

  /**
   * What a node was made from, besides the node above it.
   * @param {TreeNode} node
   */
  otherSources({ sources, above }) {
    return (sources ?? []).flatMap((id) => (id === above ? [] : (this.nodes[id] ?? [])));
  }

  /**
   * A node's patches up to the cursor.
   * @param {TreeNode} node
   */
  history(node) {
    const found = [];
    for (let it = /** @type {Version | undefined} */ (this.#latest[node.id]); it; it = it.before)
      if (it.step <= this.cursor) found.push(it);
    return found.reverse();
  }

  /**
   * The nearest recorded step of this phase, after the cursor (1) or before it (-1).
   * @param {string} phase
   * @param {number} direction
   */
  nearest(phase, direction) {
    for (let at = this.cursor + direction; this.steps[at]; at += direction) {
      if (this.steps[at].change.phase === phase) return at;
    }
    return null;
  }
}
