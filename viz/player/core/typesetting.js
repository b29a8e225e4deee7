// Shows a text with its formulas, from the trees that viz/html/typesetting.py makes of it.

import { el, fill } from "./dom.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
// A batch of the longest paragraphs must fit in one request.
const [MAX_PARAGRAPH, BATCH, MAX_KNOWN] = [10_000, 20, 5000];
const MAY_BE_MARKED = /[$\\^`]/;

/**
 * @param {Piece} piece
 * @returns {Node | string}
 */
function build(piece) {
  if (typeof piece === "string") return piece;
  const [tag, attributes, ...children] = piece;
  if (tag === "pre") return el("pre", {}, ...children.map(build));
  const element = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children.map(build));
  return element;
}

class Typesetter {
  /** @type {Map<string, Piece[]>} */
  #known = new Map();
  /** @type {Map<HTMLElement, string>} */
  #waiting = new Map();
  #busy = false;
  #source;

  /** @param {Scene["source"]} source */
  constructor(source) {
    this.#source = source;
  }

  /**
   * It shows as text until its formulas arrive.
   * @param {string} text
   */
  paragraph(text) {
    const pieces = this.#known.get(text);
    const element = el("span.typeset", {}, ...(pieces ?? [text]).map(build));
    if (!pieces && text.length <= MAX_PARAGRAPH && MAY_BE_MARKED.test(text)) {
      this.#waiting.set(element, text);
      queueMicrotask(() => this.#fetch());
    }
    return element;
  }

  /** At speed, steps come faster than formulas: only those still on the page are fetched. */
  async #fetch() {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting.size) {
      const shown = [...this.#waiting].filter(([element]) => element.isConnected);
      const batch = shown.slice(0, BATCH);
      this.#waiting = new Map(shown.slice(BATCH));
      const texts = batch.map(([, text]) => text);
      const found = texts.length ? await this.#source.typeset(texts).catch(() => []) : [];
      if (this.#known.size > MAX_KNOWN) this.#known.clear();
      found.forEach((pieces, i) => {
        this.#known.set(texts[i], pieces);
        fill(batch[i][0], ...pieces.map(build));
      });
    }
    this.#busy = false;
  }
}

/** @type {WeakMap<Scene["source"], Typesetter>} */
const typesetters = new WeakMap();

/**
 * An element for each paragraph.
 * @param {string} text
 * @param {Scene["source"]} source
 * @returns {HTMLElement[]}
 */
export function typeset(text, source) {
  const typesetter = typesetters.get(source) ?? new Typesetter(source);
  typesetters.set(source, typesetter);
  return text.split("\n\n").map((paragraph) => typesetter.paragraph(paragraph));
}
