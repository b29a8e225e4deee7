// A node of a question's search, to be read: its own step, the question, and the steps between.

import { changeDetector, el, fill } from "../core/dom.js";
import { typeset } from "../core/typesetting.js";

const withoutSpace = (/** @type {string} */ text) => text.replaceAll(/\s/g, "");

export class Solution {
  element = el(".solution");
  #changed = changeDetector();
  #onSelect;

  /** @param {(id: number) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
  }

  /**
   * @param {TreeNode} node
   * @param {Scene} scene
   */
  update(node, { timeline, display, source }) {
    this.element.hidden = !display.question;
    if (!display.question || !this.#changed(source, node.id, node.action, node.state)) return;
    const steps = timeline.path(node).filter((step) => step.action);
    const earlier = steps.slice(0, -1).map(({ id, action }, index) => {
      const pick = { onclick: () => this.#onSelect(id), title: `Select node ${id}` };
      const text = el("", {}, ...typeset(action ?? "", source));
      return el("li", {}, el("button", pick, String(index + 1)), text);
    });
    /** @type {(title: string, text: string) => HTMLElement} */
    const part = (title, text) => el("", {}, el("b", {}, title), ...typeset(text, source));
    // A state is its steps, unless a branch or a model rewrote it.
    const written = steps.map(({ action }) => action).join("");
    const state = steps.length > 0 && node.state !== node.action && node.state;
    fill(
      this.element,
      node.action && el(".own-step", {}, ...typeset(node.action, source)),
      node.action
        ? part("Question", display.question)
        : el(".own-step", {}, ...typeset(display.question, source)),
      earlier.length > 0 && el("", {}, el("b", {}, "Earlier steps"), el("ol", {}, ...earlier)),
      state && withoutSpace(state) !== withoutSpace(written) && part("State", state),
    );
  }
}
