// Practice: the student makes the algorithm's next decision, and the run then shows its own.

import { el, fill } from "../core/dom.js";
import {
  markBackup,
  markChoice,
  picksPruned,
  picksWanted,
  readNumber,
  takesThought,
  wordsOf,
} from "./marking.js";
import { compare, figure } from "./orders.js";
import { questionsOf } from "./questions.js";

const [QUESTIONS, MAX_LISTED] = [10, 12];
const NO_CHOICE =
  "This run never chooses among nodes, so there is nothing to ask. Try a run of A*, Tree of Thoughts or MCTS.";
const NOT_YET = "There is no decision to ask about yet. Play the run further, and then practise.";

export class Practice {
  button = el(
    "button.quiet",
    { onclick: () => this.toggle(), title: "Play the algorithm yourself (Q)" },
    "Practice",
  );
  #body = el(".practice-body");
  #progress = el("span.muted");
  element = el(
    "section.panel.practice",
    { hidden: true, ariaLabel: "Practice" },
    el(
      "header",
      {},
      el("b", {}, "Practice"),
      this.#progress,
      el("button.quiet", { onclick: () => this.leave(), title: "Esc" }, "Leave"),
    ),
    this.#body,
  );
  on = false;
  /** @type {number[]} the nodes that the student has chosen */
  picked = [];
  /** @type {Question[]} */
  #questions = [];
  /** @type {Verdict[]} */
  #verdicts = [];
  #place = 0;
  #hasMore = false;
  #player;

  /** @param {import("../player.js").Player} player */
  constructor(player) {
    this.#player = player;
  }

  get #opened() {
    return /** @type {NonNullable<import("../player.js").Player["opened"]>} */ (
      this.#player.opened
    );
  }

  /** The question that waits for an answer. */
  get #asked() {
    return this.#verdicts.length === this.#place ? this.#questions[this.#place] : undefined;
  }

  toggle() {
    if (this.on) this.leave();
    else this.start(this.#opened.playback.timeline.cursor);
  }

  leave() {
    if (!this.on) return;
    [this.on, this.picked, this.element.hidden] = [false, [], true];
    this.#player.element.focus({ preventScroll: true });
    this.#player.redraw();
  }

  /** @param {number} after the step to go on from. With no question after it, it starts over */
  async start(after) {
    const { playback, source, display } = this.#opened;
    playback.pause();
    const from = (/** @type {number} */ step) =>
      questionsOf(playback.timeline, source, display, playback.run.settings, step);
    const ahead = await from(after);
    const all = ahead.length ? ahead : await from(0);
    const found = all.some(takesThought) ? all.filter(takesThought) : all;
    if (this.#opened.playback !== playback) return;
    [this.#questions, this.#hasMore] = [found.slice(0, QUESTIONS), found.length > QUESTIONS];
    [this.on, this.element.hidden, this.#verdicts] = [true, false, []];
    this.#goTo(0);
  }

  /**
   * A click on the tree or in the list.
   * @param {number | null} id
   */
  pick(id) {
    const question = this.#asked;
    if (!question || question.kind === "backup" || id === null) return;
    if (!question.options.some((option) => option.id === id)) return;
    const without = this.picked.filter((other) => other !== id);
    this.picked = without.length < this.picked.length ? without : [...without, id];
    if (this.picked.length === picksWanted(question))
      this.#verdicts.push(markChoice(question, this.picked));
    this.#draw(`[data-node="${id}"]`);
  }

  /** @param {number} place */
  #goTo(place) {
    [this.#place, this.picked] = [place, []];
    this.#draw("input, [data-node]");
  }

  /** @param {string} focus what has the keyboard next, unless there is a way on */
  #draw(focus) {
    const [question, verdict] = [this.#questions[this.#place], this.#verdicts[this.#place]];
    const total = this.#questions.length;
    this.#progress.textContent = question ? `Question ${this.#place + 1} of ${total}` : "";
    if (question) {
      this.#opened.playback.seek(verdict ? question.step : question.step - 1);
      this.#player.selected = question.kind === "backup" ? question.node : null;
    }
    const scrolled = this.#body.querySelector(".sl-options")?.scrollTop ?? 0;
    fill(this.#body, ...(question ? this.#question(question, verdict) : this.#score()));
    if (this.picked.length) this.#body.querySelector(".sl-options")?.scrollTo(0, scrolled);
    (this.#body.querySelector(".sl-onward") ?? this.#body.querySelector(focus))?.focus();
    this.#player.redraw();
  }

  /**
   * @param {Question} question
   * @param {Verdict | undefined} verdict
   */
  #question(question, verdict) {
    const { asks, hint } = wordsOf(question);
    const isLast = this.#place + 1 === this.#questions.length;
    const onclick = () => this.#goTo(this.#place + 1);
    return [
      el("p.asks", {}, asks),
      !verdict && el("details.clue", {}, el("summary", {}, "Hint"), hint),
      question.kind === "backup" ? !verdict && this.#form(question) : this.#list(question, verdict),
      verdict &&
        el(
          `p.marked.${verdict.right ? "hit" : "miss"}`,
          { role: "alert" },
          el("b", {}, verdict.right ? "✓ Right. " : "✗ Not quite. "),
          verdict.why,
        ),
      verdict && el("button.outline.onward", { onclick }, isLast ? "See your score" : "Next ›"),
    ];
  }

  /**
   * @param {Choice} question
   * @param {Verdict | undefined} verdict
   */
  #list(question, verdict) {
    const { options, columns, taken, kind } = question;
    // A long frontier is cut to its best nodes, in the order in which they were made.
    const first = (/** @type {Contender} */ { id }) =>
      Number(taken.includes(id) || this.picked.includes(id));
    const listed = options
      .toSorted((a, b) => first(b) - first(a) || compare(b.merit, a.merit))
      .slice(0, kind === "prune" ? Infinity : MAX_LISTED)
      .sort((a, b) => a.id - b.id);
    const outcome = (/** @type {number} */ id) =>
      kind === "prune" ? (taken.includes(id) ? "kept" : "pruned") : taken.includes(id) && "taken";
    const rows = listed.map(({ id, label, cells }) => {
      const state = { ariaPressed: String(this.picked.includes(id)), disabled: Boolean(verdict) };
      const button = el("button", { ...state, title: label }, label);
      button.dataset.node = id;
      const isAnswer = verdict && taken.includes(id) !== picksPruned(question);
      return el(
        isAnswer ? "tr.answer" : "tr",
        { onclick: () => this.pick(id) },
        el("td", {}, button),
        ...cells.map((cell) => el("td.figure", {}, figure(cell))),
        el("td", {}, verdict && outcome(id)),
      );
    });
    const head = columns.map((name) => el("th.figure", {}, name));
    const more = options.length - listed.length;
    return el(
      ".options",
      { tabIndex: verdict ? 0 : -1 },
      el(
        "table",
        {},
        el(
          "thead",
          {},
          el(
            "tr",
            {},
            el("th", {}, kind === "threshold" ? "choice" : "node"),
            ...head,
            el(verdict ? "th" : "td", {}, verdict && "the run"),
          ),
        ),
        el("tbody", {}, ...rows),
        more > 0 && el("caption", {}, `and ${more.toLocaleString("en")} more on the frontier`),
      ),
    );
  }

  /** @param {Backup} question */
  #form(question) {
    const input = el("input", { ariaLabel: "New Q", placeholder: "0.25 or 1/4" });
    const problem = el("span.hint", { role: "alert" });
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      const answer = readNumber(input.value);
      problem.textContent = "Type a number, such as 0.25 or 1/4.";
      if (answer === null) return;
      const { right, why } = markBackup(question, answer);
      this.#verdicts.push({ right, why: right ? why : `You said ${figure(answer)}. ${why}` });
      this.#draw("input");
    };
    return el("form", { onsubmit }, input, el("button.outline", {}, "Check"), problem);
  }

  #score() {
    const [questions, { ended }] = [this.#questions, this.#opened.playback];
    const leave = el("button.outline.onward", { onclick: () => this.leave() }, "Back to the run");
    if (!questions.length) return [el("p", {}, ended ? NO_CHOICE : NOT_YET), leave];
    const right = this.#verdicts.filter((verdict) => verdict.right).length;
    const marks = this.#verdicts.map(({ right, why }) =>
      el(`li.${right ? "hit" : "miss"}`, { title: why }, right ? "✓" : "✗"),
    );
    /** @type {(text: string, step: number) => HTMLElement} */
    const again = (text, step) => el("button.outline", { onclick: () => this.start(step) }, text);
    return [
      el("p.score", { role: "alert" }, `You got ${right} of ${questions.length} right.`),
      el("ol.marks", {}, ...marks),
      !ended && el("p.hint", {}, "The run has not ended. Play it further for more questions."),
      el(
        "footer",
        {},
        again("Try again", questions[0].step - 1),
        this.#hasMore && again("More questions", questions[questions.length - 1].step),
        leave,
      ),
    ];
  }
}
