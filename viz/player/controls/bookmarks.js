// A run's bookmarks: made here, and walked through as a tour.

import { changeDetector, el, fill, iconButton } from "../core/dom.js";
import { tick } from "./flags.js";

const ICON = "M7 3h10a1 1 0 0 1 1 1v17l-6-4-6 4V4a1 1 0 0 1 1-1m1 2v12.3l4-2.7 4 2.7V5z";

export class Bookmarks {
  ticks = el(".flags");
  button = iconButton("Bookmark this step", "M", ICON, () => this.edit());
  #place = el("span.muted");
  #caption = el("p.caption");
  #back = el("button.outline", { ariaLabel: "Previous stop", onclick: () => this.jump(-1) }, "‹");
  #on = el("button.outline", { ariaLabel: "Next stop", onclick: () => this.jump(1) }, "›");
  #input = el("input", { ariaLabel: "Caption", maxLength: 500, placeholder: "What happens here" });
  #remove = el("button.quiet", { type: "button", onclick: () => this.#save("") }, "Remove");
  #form = el(
    "form",
    {},
    this.#input,
    el("button.outline", {}, "Save"),
    this.#remove,
    el("button.quiet", { type: "button", onclick: () => this.#close() }, "Cancel"),
  );
  #walk = el(".walk", {}, this.#back, this.#on, this.#place, this.#caption);
  element = el(".tour", { hidden: true }, this.#walk, this.#form);
  /** @type {{ source: Scene["source"], step: number, node: number | null } | null} */
  #editing = null;
  #ticksChanged = changeDetector();
  #player;

  /** @param {import("../player.js").Player} player */
  constructor(player) {
    this.#player = player;
    this.#form.onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#save(this.#input.value);
    };
    this.#form.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      if (key === "Escape") this.#close();
    };
  }

  get stops() {
    return this.#player.opened?.bookmarks ?? [];
  }

  get #cursor() {
    return this.#player.opened?.playback.timeline.cursor ?? 0;
  }

  /** @param {number} direction */
  #nearest(direction) {
    const ahead = this.stops.filter(({ step }) => (step - this.#cursor) * direction > 0);
    return ahead.at(direction > 0 ? 0 : -1);
  }

  /**
   * Whether there was a stop to go to.
   * @param {number} direction
   */
  jump(direction) {
    const next = this.#nearest(direction);
    if (next) this.#player.goTo(next.step, next.node);
    return Boolean(next);
  }

  edit() {
    const { opened, selected } = this.#player;
    if (!opened || opened.read_only) return;
    opened.playback.pause();
    const node = opened.playback.timeline.nodes[selected ?? -1]?.id ?? null;
    this.#editing = { source: opened.source, step: this.#cursor, node };
    this.#input.value = this.stops.find(({ step }) => step === this.#cursor)?.caption ?? "";
    this.#remove.hidden = !this.#input.value;
    this.update();
    this.#input.focus();
  }

  /** @param {string} caption */
  async #save(caption) {
    const { opened } = this.#player;
    if (!opened || !this.#editing) return;
    const { step, node } = this.#editing;
    try {
      opened.bookmarks = await opened.source.bookmark({ step, node, caption });
      this.#close();
    } catch (error) {
      opened.playback.problem = /** @type {Error} */ (error).message;
      this.#player.redraw();
    }
  }

  #close() {
    this.#editing = null;
    this.#player.element.focus();
    this.#player.redraw();
  }

  update() {
    const { opened } = this.#player;
    if (!opened) return;
    if (this.#editing?.source !== opened.source) this.#editing = null;
    const { head } = opened.playback.timeline;
    this.button.hidden = opened.read_only;
    this.element.hidden = !this.stops.length && !this.#editing;
    this.#form.hidden = !this.#editing;
    this.#walk.hidden = Boolean(this.#editing);
    const index = this.stops.findIndex(({ step }) => step === this.#cursor);
    this.#place.textContent = index < 0 ? "Bookmarks" : `${index + 1} of ${this.stops.length}`;
    const hint = `${this.stops.length === 1 ? "One stop" : `${this.stops.length} stops`}. Page Down and Page Up go to them.`;
    this.#caption.textContent = this.stops[index]?.caption ?? hint;
    this.#caption.classList.toggle("sl-muted", index < 0);
    this.#back.disabled = !this.#nearest(-1);
    this.#on.disabled = !this.#nearest(1);
    if (!this.#ticksChanged(this.stops, head)) return;
    const ticks = this.stops.map(({ step, node, caption }) =>
      tick("pin", step / (head || 1), caption, () => this.#player.goTo(step, node)),
    );
    fill(this.ticks, ...ticks);
  }
}
