// What the steps' events say at the cursor: the nested searches, and where the particles are.

export class Events {
  /** @type {Map<number, { title: string, opened: number, closed: number, answer: number | null }>} by root */
  #spans = new Map();
  /** @type {Map<number, { step: number, weight: number, copies: number }[]>} by node */
  #draws = new Map();
  /** @type {number[]} */
  #resamplings = [];
  #timeline;

  /** @param {{ cursor: number }} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
  }

  get hasParticles() {
    return this.#resamplings.length > 0;
  }

  /**
   * @param {StepEvent} event
   * @param {number} step
   */
  add(event, step) {
    if (event.kind === "population") {
      this.#resamplings.push(step);
      event.nodes.forEach((id, i) => {
        const draws = this.#draws.get(id) ?? [];
        draws.push({ step, weight: Number(event.weights[i]), copies: event.copies[i] });
        this.#draws.set(id, draws);
      });
    } else if (event.kind === "open") {
      const span = { title: event.title, opened: step, closed: Infinity, answer: null };
      this.#spans.set(event.root, span);
    } else if (event.kind === "close") {
      const span = this.#spans.get(event.root);
      if (span) Object.assign(span, { closed: step, answer: event.answer ?? null });
    }
  }

  /**
   * The nested search that has this root, if it has begun.
   * @param {number} root
   */
  span(root) {
    const [span, { cursor }] = [this.#spans.get(root), this.#timeline];
    if (!span || span.opened > cursor) return undefined;
    const running = span.closed > cursor;
    return { root, title: span.title, running, answer: running ? null : span.answer };
  }

  /** The nested searches that have begun, the oldest first. */
  get spans() {
    return [...this.#spans.keys()].flatMap((root) => this.span(root) ?? []);
  }

  /**
   * A node's weight and particles at the last resampling that it was part of.
   * @param {number} id
   */
  particles(id) {
    const { cursor } = this.#timeline;
    const draw = this.#draws.get(id)?.findLast(({ step }) => step <= cursor);
    const latest = draw && this.#resamplings.findLast((step) => step <= cursor);
    return draw && { ...draw, isLatest: draw.step === latest };
  }
}
