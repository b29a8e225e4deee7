// What the debugger adds to the player: each node's truth, and the steps that meet a breakpoint.

import { changeDetector, el, fill, iconButton } from "../core/dom.js";

/** @type {Record<string, string>} They stay apart without red-green vision. */
export const MARK_COLOURS = {
  optimal: "#009e73",
  solvable: "#8fd0f5",
  "dead end": "#7b8494",
  impossible: "#c2409a",
};
const MAX_TICKS = 300;
const ICONS = {
  previous: "M6 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M21 6v12l-9-6z",
  next: "M18 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M3 6v12l9-6z",
};

/** Fetches again when its key changes, one request at a time. */
export class Fetched {
  /** @type {any} */
  value = null;
  problem = "";
  #changed = changeDetector();
  #busy = false;

  /**
   * @param {unknown[]} key
   * @param {() => Promise<unknown>} load
   * @param {() => void} onNews
   */
  async refresh(key, load, onNews) {
    if (this.#busy || !this.#changed(...key)) return;
    this.#busy = true;
    try {
      [this.value, this.problem] = [await load(), ""];
    } catch (error) {
      [this.value, this.problem] = [null, /** @type {Error} */ (error).message];
    }
    this.#busy = false;
    onNews();
  }
}

/**
 * @param {TruthMarks} marks
 * @param {number} node
 * @param {number} step
 */
export function markAt({ truth, early_truth }, node, step) {
  const early = early_truth[node];
  return early && step < early.until ? early.mark : (truth[node] ?? null);
}

export class TruthOverlay {
  on = false;
  /** The nodes that the user has marked as good, and a known solution. */
  word = { good: "", solution: "" };
  button = el("button.quiet.truth", { title: "Colour each node by the truth (T)" }, "Truth");
  #marks = new Fetched();
  /** @type {Scene["source"] | null} */
  #of = null;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.button.onclick = () => this.toggle();
  }

  toggle() {
    this.on = !this.on;
    this.#onChange();
  }

  /**
   * Null while the overlay is off or loading.
   * @param {Scene["source"]} source
   * @param {number} head
   * @returns {TruthMarks | null}
   */
  marks(source, head) {
    this.button.ariaPressed = String(this.on);
    if (!this.on) return null;
    const load = () =>
      source.truth(this.word).finally(() => {
        this.#of = source;
      });
    this.#marks.refresh([source, head, this.word.good, this.word.solution], load, this.#onChange);
    const marks = this.#of === source ? this.#marks.value : null;
    this.button.textContent = this.#of === source ? "Truth" : "Truth…";
    return marks;
  }
}

export class Breakpoints {
  /** @type {string[]} */
  wanted = [];
  ticks = el(".ticks");
  #reason = el("span.chip.warn.break");
  #buttons;
  element;
  #hits = new Fetched();
  #ticksChanged = changeDetector();
  #current;
  #onChange;

  /**
   * @param {() => { playback: import("../core/playback.js").Playback, source: Scene["source"] }} current
   * @param {() => void} onChange
   */
  constructor(current, onChange) {
    this.#current = current;
    this.#onChange = onChange;
    this.#buttons = [
      iconButton("Previous breakpoint", "P", ICONS.previous, () => this.runTo(-1)),
      iconButton("Next breakpoint", "N", ICONS.next, () => this.runTo(1)),
    ];
    this.element = el(".breaks", {}, ...this.#buttons);
  }

  /** The chip that says why this step is a breakpoint. */
  get reason() {
    return this.#reason;
  }

  /** @returns {Hit[]} */
  get #found() {
    return (this.wanted.length && this.#hits.value) || [];
  }

  /** @param {number} direction */
  runTo(direction) {
    if (!this.wanted.length) return;
    const { playback } = this.#current();
    const { cursor } = playback.timeline;
    const ahead = this.#found.filter(([step]) => (step - cursor) * direction > 0);
    const next = ahead.at(direction > 0 ? 0 : -1);
    if (next || direction < 0) playback.seek(next?.[0] ?? 0);
    else playback.runOn();
  }

  update() {
    const { playback, source } = this.#current();
    const { cursor, head } = playback.timeline;
    this.element.hidden = !this.wanted.length;
    if (this.wanted.length) {
      const key = [source, head, this.wanted.join("\n")];
      this.#hits.refresh(key, () => source.breaks(this.wanted), this.#onChange);
    }
    const found = this.#found;
    playback.breakpoints = this.wanted;
    if (this.#ticksChanged(playback, this.#hits.value, this.wanted.length, head)) {
      playback.stops = found.map(([step]) => step);
      const places = new Set(playback.stops.map((at) => Math.round((MAX_TICKS * at) / head)));
      fill(this.ticks, ...[...places].map((at) => el("i", { style: `--at:${at / MAX_TICKS}` })));
    }
    const here = found.find(([step]) => step === cursor)?.[2];
    const none = this.wanted.length && this.#hits.value?.length === 0 && playback.ended;
    const text = here ? `Breakpoint: ${here}` : none ? "No step meets a breakpoint" : "";
    Object.assign(this.#reason, { hidden: !text, textContent: text });
  }
}
