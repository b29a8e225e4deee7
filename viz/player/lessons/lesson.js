// A lesson: predict, watch two runs part, turn the dial, and read the takeaway.

import { StoredRun } from "../compare/stored_run.js";
import { clickerKeys, isPresenting, presenterButton } from "../controls/presenter.js";
import {
  changeDetector,
  el,
  fill,
  keepFocus,
  keyIsTaken,
  remembered,
  shrinkToFit,
} from "../core/dom.js";
import { themeOf } from "../core/theme.js";
import { FrequencyView } from "./frequency.js";
import { cellsOf, editGrid } from "./grid_editor.js";
import { SideBySide } from "./side_by_side.js";

const OTHER_SEEDS = 40;
const OWN_MAP = "The question is about the lesson's own map.";

/** @param {OpenedLesson} opened */
const playableIn = ({ runs }) => runs.slice(0, 2).findLast(({ playable }) => playable);

/**
 * Markup here comes only from viz/html/prose.py, which lets no HTML through.
 * @type {(selector: string, html: string, props?: object) => HTMLElement}
 */
const prose = (selector, html, props = {}) => {
  const element = el(selector, props);
  element.innerHTML = html;
  return element;
};

export class LessonView {
  /** @type {OpenedLesson | null} */
  #opened = null;
  /** @type {string | null} a map drawn in place of the lesson's own */
  #input = null;
  /** @type {Map<string, number>} by question, as the dial may change that */
  #guesses = new Map();
  #showsMap;
  #requests = 0;
  #sideBySide = new SideBySide(() => this.draw());
  #controls = el(".dial");
  #card = el("section.panel.lesson-card", { ariaLive: "polite" });
  #problem = el("p.problem", { role: "alert", hidden: true });
  #cardChanged = changeDetector();
  #frequency;
  #lesson;
  #source;
  #tell;
  element;

  /**
   * @param {LessonData} lesson
   * @param {LessonSource} source
   * @param {(what: string, value: unknown) => void} tell the page of a wish to go elsewhere
   */
  constructor(lesson, source, tell) {
    this.#source = source;
    this.#lesson = lesson;
    this.#tell = tell;
    this.#showsMap = lesson.view === "map";
    this.#frequency = new FrequencyView(lesson, source);
    /** @type {(text: string, name: string | null) => HTMLElement} */
    const link = (text, name) =>
      el("button.quiet", { hidden: name === null, onclick: () => tell("lesson", { name }) }, text);
    const practise = () =>
      this.#opened && tell("practice", { id: this.#opened.runs[0].id, step: 0 });
    this.element = el(
      ".player.lesson",
      { tabIndex: -1 },
      el(
        "header.header",
        {},
        el("strong", {}, `${lesson.number}. ${lesson.title}`),
        el("span.totals"),
        el("button.quiet", { onclick: practise, title: "Play A's algorithm yourself" }, "Practice"),
        link("All lessons", ""),
        link("‹ Previous", lesson.previous),
        link("Next ›", lesson.next),
      ),
      this.#problem,
      this.#controls,
      this.#sideBySide.transport,
      this.#sideBySide.element,
      this.#card,
    );
    this.#sideBySide.transport.append(presenterButton());
    keepFocus(this.element);
    this.#input = remembered(`map.${lesson.name}`) || null;
    this.#open({});
  }

  get #words() {
    return this.#lesson.words[this.#opened?.position ?? ""];
  }

  get #guess() {
    return this.#guesses.get(this.#question);
  }

  get #question() {
    return JSON.stringify([this.#words.opening, this.#words.question, this.#words.choices]);
  }

  /**
   * @param {{ dial?: string, seed?: number, input?: string | null }} change
   * @returns {Promise<OpenedLesson>}
   */
  #ask(change) {
    const { position: dial, seed } = this.#opened ?? {};
    return this.#source.open({ dial, seed, input: this.#input, ...change });
  }

  /** On coming back to it: its runs may have been deleted meanwhile, and made again. */
  async refresh() {
    const ids = (/** @type {OpenedLesson | null} */ it) => String(it?.runs.map(({ id }) => id));
    if (ids(await this.#ask({}).catch(() => null)) !== ids(this.#opened)) this.#open({});
  }

  /** @param {{ dial?: string, seed?: number, input?: string | null }} change */
  async #open(change) {
    const ticket = ++this.#requests;
    const { input = this.#input } = change;
    this.element.ariaBusy = "true";
    try {
      const opened = await this.#ask(change);
      const sides = await Promise.all(
        opened.runs.slice(0, 2).map(({ id }) => new StoredRun(this.#source.run(id)).load()),
      );
      if (ticket !== this.#requests) return;
      const atEnd = this.#opened !== null && this.#sideBySide.position === this.#sideBySide.last;
      [this.#opened, this.#input, this.#problem.hidden] = [opened, input, true];
      remembered(`map.${this.#lesson.name}`, input ?? "");
      this.#sideBySide.load(sides, opened.stops);
      // Whoever has seen the end turns the dial to see another end.
      if (atEnd) this.#sideBySide.seek(Infinity);
      this.#fillControls(opened);
      this.#frequency.show(opened.position, input ?? "");
    } catch (error) {
      // A map from before the reload must not keep the lesson from opening.
      if (!this.#opened && input) await this.#open({ input: null });
      this.#report(error);
    }
    this.element.ariaBusy = "false";
  }

  /** @param {unknown} error */
  #report(error) {
    const textContent = /** @type {Error} */ (error).message;
    Object.assign(this.#problem, { hidden: false, textContent });
  }

  /** Takes the model's place at the nearest position of the dial at which one is asked. */
  async #playNearby() {
    const values = this.#lesson.dial?.values ?? [];
    const here = values.indexOf(this.#opened?.position ?? "");
    const distance = (/** @type {string} */ value) => Math.abs(values.indexOf(value) - here);
    for (const dial of values.toSorted((a, b) => distance(a) - distance(b))) {
      const twin = playableIn(await this.#ask({ dial }));
      if (!twin) continue;
      await this.#open({ dial });
      return this.#tell("play", { id: twin.id });
    }
    throw new Error("This lesson uses no model, so you cannot play one.");
  }

  /** @param {OpenedLesson} opened */
  #fillControls(opened) {
    const { position, seed, runs, varies, idle } = opened;
    const { dial } = this.#lesson;
    const { board } = this.#sideBySide.sides[0].setting;
    /** @type {(text: string, onclick: () => void, title?: string) => HTMLElement} */
    const quiet = (text, onclick, title = "") => el("button.quiet", { onclick, title }, text);
    const notches = (dial?.values ?? []).map((value) => {
      const state = { role: "radio", ariaChecked: String(value === position) };
      return el("button", { ...state, onclick: () => this.#open({ dial: value }) }, value);
    });
    const explorer = runs.map(({ id, name }, i) => {
      const step = () => this.#sideBySide.sides[i]?.timeline.cursor ?? null;
      const text = i > 1 ? name : `Explore ${runs.length > 1 ? "AB"[i] : "it"}`;
      return quiet(text, () => this.#tell("explore", { id, step: step() }), "Open in the Explorer");
    });
    const twin = playableIn(opened);
    const cells = board && varies && cellsOf(textOf(board));
    const view = quiet(this.#showsMap ? "Show the trees" : "Show the maps", () => {
      this.#showsMap = !this.#showsMap;
      view.textContent = this.#showsMap ? "Show the trees" : "Show the maps";
      this.draw();
    });
    const draw = () =>
      editGrid(structuredClone(cells), this.element.parentElement, (input) =>
        this.#open({ input }),
      );
    fill(
      this.#controls,
      dial && el("b", {}, dial.name),
      dial && el(".notches", { role: "radiogroup", ariaLabel: dial.name }, ...notches),
      varies && el("span.muted", {}, `seed ${seed}`),
      varies &&
        quiet("Another", () => this.#open({ seed: (seed + 1) % OTHER_SEEDS }), "Another seed"),
      el("span.totals"),
      board && view,
      cells && quiet("Draw the map", draw),
      this.#input && quiet("Reset the map", () => this.#open({ input: null })),
      twin
        ? quiet("You are the model", () => this.#tell("play", { id: twin.id }))
        : idle &&
            quiet(
              "You are the model",
              () => this.#playNearby().catch((error) => this.#report(error)),
              "Turns the dial to the nearest setting at which a model is asked",
            ),
      ...explorer,
    );
  }

  draw() {
    if (!this.#opened || !this.element.parentElement) return;
    const theme = themeOf(this.element.parentElement);
    const { position, last, playing, sides } = this.#sideBySide;
    const mapped = this.#showsMap && Boolean(sides[0].setting.board);
    this.element.classList.toggle("sl-dark", theme.dark);
    this.element.classList.toggle("sl-mapped", mapped);
    this.element.classList.toggle("sl-concluding", position === last);
    this.#sideBySide.draw(theme, `${mapped} ${isPresenting()}`);
    if (this.#cardChanged(this.#opened, playing ? -1 : position, this.#guess))
      fill(this.#card, ...(position === 0 ? this.#predict() : this.#watch()));
    if (!playing) shrinkToFit(/** @type {HTMLElement} */ (this.#card.firstElementChild));
  }

  #predict() {
    const { opening, question, choices } = this.#words;
    const buttons = choices.map(([html], index) =>
      prose("button.choice", html, {
        ariaPressed: String(index === this.#guess),
        onclick: () => {
          this.#guesses.set(this.#question, index);
          this.draw();
        },
      }),
    );
    const go = el("button.outline.go", { onclick: () => this.#sideBySide.toggle() }, "Find out ›");
    return [
      el(
        ".words",
        { tabIndex: 0 },
        question && el("h4", {}, "Predict"),
        prose(".prose", opening),
        prose(".prose.large", question),
        ...this.#notes(),
        el("p.hint", {}, this.#input && `${OWN_MAP} `, this.#opened?.faults),
      ),
      el(".choices", {}, ...buttons, go),
    ];
  }

  #notes() {
    const { position, playing, stops } = this.#sideBySide;
    const here = playing ? [] : stops.filter(({ step }) => step === position);
    return here.map(({ title, sentence, kind }) =>
      el(`p.stop.stop-${kind}`, {}, title && el("b", {}, `${title}. `), sentence),
    );
  }

  #watch() {
    const { position, last, playing } = this.#sideBySide;
    const notes = this.#notes();
    if (position === last)
      return [
        el(".words", { tabIndex: 0 }, ...notes, ...this.#conclusion()),
        this.#frequency.element,
      ];
    const go = el("button.outline.go", { onclick: () => this.#sideBySide.toggle() }, "Continue ›");
    const waiting = el(
      "p.muted.large",
      {},
      playing ? "Playing to the next stop…" : "Play goes on to the next stop.",
    );
    return [
      el(".words", { tabIndex: 0 }, ...(notes.length ? notes : [waiting])),
      el(".choices.narrow", {}, !playing && go),
    ];
  }

  #conclusion() {
    const { question, choices, takeaway, real, evidence } = this.#words;
    const right = choices.findIndex(([, isRight]) => isRight);
    const all = Object.values(this.#lesson.words).map((words) => String(words.choices));
    const where =
      new Set(all).size > 1 ? ` (${this.#lesson.dial?.name}: ${this.#opened?.position})` : "";
    const verdict =
      this.#guess === undefined
        ? "The answer: "
        : this.#guess === right
          ? "✓ You were right: "
          : "Not quite. The answer: ";
    return [
      // The dial may have changed the question since it was last on screen.
      where && this.#guess === undefined && !this.#input && prose(".prose.muted", question),
      right >= 0 &&
        !this.#input &&
        el(
          "p",
          {},
          el("b", {}, verdict),
          prose("span", choices[right][0]),
          el("span.muted", {}, where),
        ),
      prose(".prose.takeaway", takeaway),
      this.#opened?.shows === false && el("p.hint", {}, "These two runs do not show the effect."),
      real && el(".evidence.real", {}, el("b", {}, "Real model"), prose(".prose", real)),
      evidence && el(".evidence", {}, el("b", {}, "Evidence"), prose(".prose", evidence)),
    ];
  }

  /** @param {number} direction */
  #advance(direction) {
    const sideBySide = this.#sideBySide;
    if (direction < 0 || sideBySide.playing) sideBySide.seek(sideBySide.nextStop(direction));
    else if (sideBySide.position < sideBySide.last) sideBySide.toggle();
    else if (this.#lesson.next) this.#tell("lesson", { name: this.#lesson.next });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (!this.#opened || !this.element.isConnected || keyIsTaken(event)) return;
    const sideBySide = this.#sideBySide;
    /** @type {Record<string, () => void>} */
    const keys = {
      " ": () => sideBySide.toggle(),
      arrowleft: () => sideBySide.seek(sideBySide.position - 1),
      arrowright: () => sideBySide.seek(sideBySide.position + 1),
      home: () => sideBySide.seek(0),
      end: () => sideBySide.seek(Infinity),
      ...clickerKeys((direction) => this.#advance(direction)),
    };
    const act = keys[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }
}

/** @param {Board} board */
function textOf({ rows, start, goal }) {
  const cells = rows.map((row) => [...row.replaceAll(/[^#]/g, ".")]);
  cells[start[1]][start[0]] = "S";
  cells[goal[1]][goal[0]] = "G";
  return cells.map((row) => row.join("")).join("\n");
}
