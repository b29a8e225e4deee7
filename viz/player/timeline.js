// The recorded steps, and the tree as it stood at the cursor. Its twin is engine/replay.py.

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
};

export class Timeline {
  /** @type {Step[]} */
  steps = [];
  /** @type {TreeNode[]} */
  nodes = [];
  cursor = -1;
  /** @type {Set<number>} the nodes whose move was made for real, in a closed loop */
  made = new Set();
  /** @type {{ step: number, heuristic: Heuristic }[]} */
  heuristics = [];
  /** @type {Map<string, { step: number, fault: Fault }>} */
  #faults = new Map();
  /** @type {{ step: number, patch: Patch }[][]} each node's patches, in order */
  #patches = [];
  /** @type {{ size: number, before: TreeNode[] }[]} what each applied step overwrote */
  #undo = [];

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
      for (const patch of step.change.patches ?? []) {
        for (const name of FIGURES) if (name in patch) patch[name] = revive(patch[name]);
        this.#patches[patch.id] ??= [];
        this.#patches[patch.id].push({ step: this.steps.length, patch });
      }
      if (step.change.phase === "act") this.made.add(step.change.focus?.[0] ?? 0);
      const at = this.steps.length;
      for (const heuristic of step.change.heuristics ?? [])
        this.heuristics.push({ step: at, heuristic });
      for (const [id, fault] of Object.entries(step.why.faults ?? {}))
        this.#faults.set(id, { step: at, fault });
      this.steps.push(step);
    }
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
    while (this.cursor < goal) this.#apply(this.steps[++this.cursor]);
    for (; this.cursor > goal; this.cursor--) {
      const { size, before } = this.#undo[this.cursor];
      for (const node of before.toReversed()) this.nodes[node.id] = node;
      this.nodes.length = size;
    }
    this.#undo.length = this.cursor + 1;
  }

  /** @param {Step} step */
  #apply(step) {
    const undo = { size: this.nodes.length, before: /** @type {TreeNode[]} */ ([]) };
    for (const patch of step.change.patches ?? []) {
      const old = this.nodes[patch.id];
      if (old) undo.before.push(old);
      this.nodes[patch.id] = { ...(old ?? BLANK_NODE), ...patch };
    }
    this.#undo.push(undo);
  }

  /**
   * From a root down to the node.
   * @param {TreeNode} node
   */
  path(node) {
    const path = [node];
    for (let up = node.parent; up !== null; up = this.nodes[up].parent) path.push(this.nodes[up]);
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
   * A node's patches up to the cursor.
   * @param {TreeNode} node
   */
  history(node) {
    return this.#patches[node.id].filter(({ step }) => step <= this.cursor);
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
