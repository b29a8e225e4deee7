// Where the player gets a run from: the routes of pages/server/routes.py.

import { UNEXPLAINED } from "./timeline.js";

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 * @param {object} [command] to be posted
 */
export async function ask(path, query = {}, command = undefined) {
  const search = new URLSearchParams(Object.entries(query).map(([k, v]) => [k, String(v)]));
  const post = command && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(command),
  };
  const response = await fetch(
    new URL(`/searchlens/${path}?${search}`, import.meta.url),
    post,
  ).catch(() => {
    throw new Error("The SearchLens server does not answer. Start it again; nothing is lost.");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export class Source {
  /** @type {typeof ask} */
  #fetch;

  /** @param {string} runId */
  constructor(runId) {
    this.#fetch = (path, ...rest) => ask(`runs/${encodeURIComponent(runId)}${path}`, ...rest);
  }

  /** @returns {Promise<Setting>} */
  setting() {
    return this.#fetch("");
  }

  /**
   * The run's summary, and a page of its steps from `first` on.
   * @param {number} first
   * @param {boolean} [brief] a long page may then come without explanations
   * @returns {Promise<Progress>}
   */
  async progress(first, brief = false) {
    const { changes, ...page } = await this.#fetch("/steps", { first, brief: Number(brief) });
    const bare = changes?.map((/** @type {Step["change"]} */ change) => ({
      change,
      why: UNEXPLAINED,
    }));
    return { steps: bare, ...page };
  }

  /**
   * @param {number} first
   * @param {number} step the last
   * @returns {Promise<Step["why"][]>}
   */
  whys(first, step) {
    return this.#fetch("/whys", { first, step });
  }

  /** @param {{ pause?: boolean, to_step?: number, pace?: number, breakpoints?: string[] }} command */
  send(command) {
    return this.#fetch("/command", {}, command);
  }

  /**
   * @param {{ node?: number, step?: number, first?: number, last?: number }} filter
   * @returns {Promise<Call[]>}
   */
  calls(filter) {
    return this.#fetch("/calls", filter);
  }

  /**
   * @param {{ good: string, solution: string }} word
   * @returns {Promise<TruthMarks>}
   */
  truth(word) {
    return this.#fetch("/truth", {}, { ...word, early: true });
  }

  /**
   * @param {string[]} breakpoints
   * @returns {Promise<Hit[]>}
   */
  breaks(breakpoints) {
    return this.#fetch("/breaks", {}, { breakpoints });
  }

  /** @returns {Promise<Flag[]>} */
  deviations() {
    return this.#fetch("/deviations");
  }

  /**
   * @param {Bookmark} mark an empty caption removes it
   * @returns {Promise<Bookmark[]>}
   */
  bookmark(mark) {
    return this.#fetch("/bookmark", {}, mark);
  }

  /**
   * @param {string[]} paragraphs
   * @returns {Promise<Piece[][]>}
   */
  typeset(paragraphs) {
    return this.#fetch("/typeset", {}, { paragraphs });
  }

  /** @returns {Promise<Survey>} */
  beliefs() {
    return this.#fetch("/beliefs");
  }

  /**
   * @param {string} state
   * @returns {Promise<string | null>} SVG made by viz/svg/drawing.py
   */
  drawing(state) {
    return this.#fetch("/drawing", { state });
  }
}
