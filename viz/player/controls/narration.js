// What the current step did and why, beside the pseudocode with its line lit.

import { changeDetector, el, fill } from "../core/dom.js";
import { count } from "../core/format.js";
import { table } from "../core/table.js";
import { typeset } from "../core/typesetting.js";

// How much of what follows the algorithm stays in view, in pixels.
const PEEK = 12;

export class Narration {
  #sentence = el("p.sentence");
  #tags = el(".tags");
  #numbers = el(".numbers", { tabIndex: 0 });
  told = el(".told", { tabIndex: 0 }, this.#tags, this.#sentence);
  story = el("section.panel.story", {}, this.told, this.#numbers);
  code = el("section.panel.code", { ariaLabel: "Pseudocode", tabIndex: 0 });
  #stepChanged = changeDetector();
  #methodChanged = changeDetector();
  #scrolling = 0;
  #onSelect;

  /** @param {(id: number) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
  }

  /** @param {Pick<Scene, "timeline" | "display" | "source">} scene */
  update({ timeline, display, source }) {
    const { change, why } = timeline.step;
    if (this.#methodChanged(display)) fill(this.code, ...listing(display.pseudocode));
    if (!this.#stepChanged(why, change)) return;
    fill(
      this.#tags,
      el("span.chip.phase", {}, change.phase === "backup" ? "back up" : change.phase),
      why.round ? el("span", {}, `${display.round_name} ${why.round.toLocaleString("en")}`) : null,
      change.calls && el("span", {}, count(change.calls.length, "call")),
      why.tie && el("span.chip.warn", {}, "tie"),
      why.feedback &&
        el(
          "span.chip",
          { title: "The real environment checked or rewarded the model's moves" },
          "environment feedback",
        ),
    );
    const parts = why.sentence.split(/(“[^”]{1,30}”[.,:;]?)/);
    const named = parts.map((part, i) => (i % 2 ? el("span.name", {}, part) : part));
    fill(this.#sentence, ...(display.question ? typeset(why.sentence, source) : named));
    const rows = (why.rows ?? []).map(([node, label, cells, chosen]) => ({
      node,
      cells: [label, ...cells],
      chosen,
    }));
    fill(
      this.#numbers,
      rows.length > 0 && table(["node", ...(why.columns ?? [])], rows, this.#onSelect),
    );
    for (const cell of display.question ? this.#numbers.querySelectorAll("td:first-child") : [])
      fill(cell, ...typeset(cell.textContent, source));
    [...this.code.children].forEach((line, index) => {
      line.ariaCurrent = index === why.line ? "step" : null;
    });
    // Reading a position now would make the browser lay the page out twice for this frame.
    clearTimeout(this.#scrolling);
    this.#scrolling = setTimeout(() => {
      const lit = this.code.children[why.line ?? -1];
      // The formulas and symbols that follow a blank line must not push the algorithm out of view.
      const gap = [...this.code.children].slice(why.line).find((line) => !line.textContent);
      const last = (gap?.offsetTop ?? Infinity) - this.code.clientHeight + PEEK;
      if (lit) this.code.scrollTop = Math.min(lit.offsetTop - this.code.clientHeight / 2, last);
      this.#numbers.scrollTop = 0;
    });
  }
}

/**
 * The comments at the end define the symbols. They are wrapped for a terminal, so are joined again.
 * @param {string[]} lines
 */
function listing(lines) {
  const end = lines.findLastIndex((line) => !line.startsWith("#")) + 1;
  const comments = lines.slice(end).join("\n").replaceAll("\n#  ", "");
  const definitions = [...comments.matchAll(/^# (.+?): (.*)$/gm)].flatMap(([, symbol, meaning]) => [
    el("dt", {}, symbol),
    el("dd", {}, meaning),
  ]);
  const symbols = definitions.length > 0 && el("dl.symbols", {}, ...definitions);
  return [...lines.slice(0, end).map(codeLine), symbols];
}

/** @param {string} text */
function codeLine(text) {
  const parts = text.trim().split(/\b(function|while|for|in|if|elif|else|return|not|or|and)\b/);
  const line = el(".line", {}, ...parts.map((part, i) => (i % 2 ? el("b", {}, part) : part)));
  line.style.setProperty("--indent", text.search(/\S|$/));
  return line;
}
