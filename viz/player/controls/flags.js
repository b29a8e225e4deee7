// The steps at which a run departs from the textbook: flags on the scrubber, and a note at each.

import { changeDetector, el, fill } from "../core/dom.js";
import { Fetched } from "./debugging.js";

/**
 * @param {string} kind its class
 * @param {number} at from 0 to 1
 * @param {string} title
 * @param {() => void} onclick
 */
export function tick(kind, at, title, onclick) {
  return el(`button.${kind}`, {
    style: `--at:${at}`,
    title,
    ariaLabel: title,
    tabIndex: -1,
    onclick,
  });
}

export class Flags {
  ticks = el(".flags");
  note = el(".deviations");
  #fetched = new Fetched();
  #ticksChanged = changeDetector();
  #noteChanged = changeDetector();
  #current;
  #goTo;
  #onChange;

  /**
   * @param {() => { playback: import("../core/playback.js").Playback, source: Scene["source"] }} current
   * @param {(step: number, node: number | null) => void} goTo
   * @param {() => void} onChange
   */
  constructor(current, goTo, onChange) {
    this.#current = current;
    this.#goTo = goTo;
    this.#onChange = onChange;
  }

  /** @returns {Flag[]} */
  get #found() {
    const { of, flags } = this.#fetched.value ?? {};
    return of === this.#current().source ? flags : [];
  }

  /** @param {number} direction */
  jump(direction) {
    const { cursor } = this.#current().playback.timeline;
    const ahead = this.#found.filter(({ step }) => (step - cursor) * direction > 0);
    const next = ahead.at(direction > 0 ? 0 : -1);
    if (next) this.#goTo(next.step, next.node);
  }

  update() {
    const { playback, source } = this.#current();
    const { cursor, head } = playback.timeline;
    // Each look reads the whole run, so a live one is left until it stops.
    if (!playback.working) {
      const load = async () => ({ of: source, flags: await source.deviations() });
      this.#fetched.refresh([source, head], load, this.#onChange);
    }
    if (this.#ticksChanged(source, this.#fetched.value, head)) {
      const firsts = this.#found.filter((flag, i, all) => all[i - 1]?.step !== flag.step);
      const ticks = firsts.map(({ step, node, title }) =>
        tick("flag", step / head, `Step ${step}: ${title} (D)`, () => this.#goTo(step, node)),
      );
      fill(this.ticks, ...ticks);
    }
    if (!this.#noteChanged(source, this.#fetched.value, cursor)) return;
    const here = new Map(this.#found.flatMap((f) => (f.step === cursor ? [[f.kind, f]] : [])));
    const notes = [...here.values()].map(({ title, sentence }) =>
      el("p.deviation", {}, el("b", {}, `${title}. `), sentence),
    );
    fill(this.note, ...notes);
  }
}
