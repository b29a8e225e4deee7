// Moves the cursor. Behind the last recorded step that is replay; at it, it commands the worker.

import { Timeline } from "./timeline.js";

export const SPEEDS = [0.5, 1, 2, 5, 20, 100, 2000];
const ENDED = ["solved", "failed", "finished"];
const POLL_BUSY_MS = 80;
const POLL_IDLE_MS = 1000;
// A shorter catching up is not worth a word.
const NOTICED_MS = 400;
const PAGES_AHEAD = 2;

export class Playback {
  timeline = new Timeline();
  playing = false;
  /** Steps per second. */
  speed = 1;
  /** A worker is taking the run forward. */
  working = false;
  problem = "";
  /** Playing at the head: the cursor follows the worker. */
  following = false;
  /** @type {string[]} what a worker is to pause at */
  breakpoints = [];
  /** @type {number[]} the recorded steps that meet them, in order */
  stops = [];
  /** It can be replayed, and not taken further. */
  readOnly = false;
  turn = "";
  /** @type {Summary} */
  run = /** @type {any} */ (null);

  /** @type {{ step: number, phase?: string } | null} a step that the worker has been asked for */
  #awaited = null;
  /** Requests go one at a time, so that an old answer cannot overtake a command. */
  #requests = Promise.resolve();
  #pending = 0;
  #pausing = false;
  /** @type {number | null} the share of the record that the worker has re-executed */
  #caughtUp = null;
  #lastNews = performance.now();
  #poll = 0;
  #frame = 0;
  #closed = false;
  #source;
  #onChange;

  /**
   * @param {Scene["source"]} source
   * @param {() => void} onChange
   */
  constructor(source, onChange) {
    this.#source = source;
    this.#onChange = onChange;
  }

  get ended() {
    return ENDED.includes(this.run.status) || (this.readOnly && !this.working);
  }

  /** What a worker is doing, in a few words; empty if there is none. */
  get activity() {
    if (!this.working || this.ended) return "";
    if (this.#pausing) return "pausing";
    const waited = performance.now() - this.#lastNews;
    if (this.#caughtUp !== null && waited > NOTICED_MS)
      return `catching up, ${Math.floor(100 * this.#caughtUp)}%`;
    const overdue = waited > 1000 / this.speed + 700;
    return overdue && this.run.model.includes("openai:") ? "waiting for the model" : "live";
  }

  /** Whether Pause has something to stop. */
  get busy() {
    if (this.playing) return true;
    if (this.#awaited) return this.activity === "waiting for the model";
    return this.working && !this.#pausing && !this.readOnly && !this.ended;
  }

  get #atHead() {
    return this.timeline.cursor === this.timeline.head;
  }

  /**
   * @param {number | null} step where to open; by default the latest step
   * @param {(share: number) => void} onProgress called while a long run loads
   */
  async open(step, onProgress) {
    await this.#read(onProgress);
    this.timeline.seek(step ?? this.timeline.head);
    this.playing = this.following = this.working && step === null;
    this.#schedule();
  }

  close() {
    this.#closed = true;
    this.playing = false;
    clearTimeout(this.#poll);
  }

  toggle() {
    if (this.busy) this.pause();
    else this.play();
  }

  play() {
    const before = this.timeline.cursor;
    if (this.ended && this.#atHead) this.timeline.seek(0);
    else this.timeline.seek(this.timeline.cursor + 1);
    this.playing = this.timeline.cursor === before || !this.stops.includes(this.timeline.cursor);
    this.#awaited = null;
    cancelAnimationFrame(this.#frame);
    this.#replay(performance.now());
    this.#onChange();
  }

  pause() {
    if (this.following || this.working || this.#awaited) this.#request({ pause: true });
    this.playing = this.following = false;
    this.#awaited = null;
    this.#onChange();
  }

  /** At full speed, to the end or until the worker meets a breakpoint. */
  runOn() {
    this.seek(Infinity);
    if (this.ended) return;
    this.playing = this.following = true;
    this.#request({ pace: 0, breakpoints: this.breakpoints });
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    if (this.following) this.#goLive();
    this.#onChange();
  }

  /** @param {number} step */
  seek(step) {
    this.pause();
    // Asked for now, it comes while the tree is drawn. If it fails, drawing asks again.
    this.timeline.explain(this.#source, step)?.catch(() => {});
    this.timeline.seek(step);
  }

  /**
   * One step, or with `phase` as many as it takes to reach a step of that phase.
   * @param {number} direction 1 or -1
   * @param {string} [phase]
   */
  move(direction, phase) {
    const { timeline } = this;
    const near = phase ? timeline.nearest(phase, direction) : timeline.cursor + direction;
    const target = near ?? direction * Infinity;
    if (target <= timeline.head || this.ended) return this.seek(target);
    this.playing = this.following = false;
    timeline.seek(timeline.head);
    this.#ask(Math.max(timeline.head, phase ? 0 : (this.#awaited?.step ?? 0)) + 1, phase);
    this.#onChange();
  }

  /**
   * @param {number} step
   * @param {string} [phase]
   */
  #ask(step, phase) {
    this.#awaited = { step, phase };
    this.#request({ to_step: step });
  }

  #goLive() {
    this.following = true;
    const pace = this.speed === SPEEDS.at(-1) ? 0 : 1 / this.speed;
    this.#request({ pace, breakpoints: this.breakpoints });
  }

  /** @param {number} since when the step at the cursor was first shown */
  #replay(since) {
    if (!this.playing) return;
    if (this.#atHead) {
      if (this.ended) this.playing = false;
      else this.#goLive();
      return this.#onChange();
    }
    this.#frame = requestAnimationFrame(() => {
      const elapsed = Math.min(performance.now() - since, 1000 / this.speed + 100);
      const due = this.playing ? Math.floor((elapsed * this.speed) / 1000) : 0;
      if (due) {
        const { cursor } = this.timeline;
        const stop = this.stops.find((step) => step > cursor && step <= cursor + due);
        this.timeline.seek(stop ?? cursor + due);
        this.playing = stop === undefined;
        this.#onChange();
      }
      this.#replay(due ? performance.now() - (elapsed % (1000 / this.speed)) : since);
    });
  }

  /** @param {(share: number) => void} [onProgress] */
  async #read(onProgress) {
    /** @type {Promise<Progress>[]} the next pages, which the server makes while we read this one */
    const ahead = [];
    do {
      const first = this.timeline.steps.length;
      const page = ahead.shift() ?? this.#source.progress(first, true);
      const { run, working, steps, turn, caught_up } = await page;
      const next = () => first + steps.length * (ahead.length + 1);
      while (steps.length && ahead.length < PAGES_AHEAD && next() <= run.steps) {
        ahead.push(this.#source.progress(next(), true));
        // Its failure is reported when its turn comes, unless an earlier page has failed.
        ahead.at(-1)?.catch(() => {});
      }
      this.timeline.append(steps);
      this.run = run;
      this.turn = turn ?? "";
      this.working = working;
      this.#caughtUp = caught_up ?? null;
      this.#pausing &&= working || this.#pending > 1;
      if (!steps.length) break;
      this.#lastNews = performance.now();
      if (this.timeline.head < run.steps) onProgress?.(this.timeline.head / run.steps);
    } while (this.timeline.head < this.run.steps && !(this.following && this.working));
  }

  /** @param {Parameters<import("./source.js").Source["send"]>[0]} [command] */
  #request(command) {
    if (this.readOnly) command = undefined;
    clearTimeout(this.#poll);
    this.#pending++;
    if (command) this.#pausing = Boolean(command.pause);
    if (command && !command.pause) {
      this.working = true;
      this.#lastNews = performance.now();
    }
    this.#requests = this.#requests.then(async () => {
      try {
        if (command) await this.#source.send(command);
        await this.#read();
        this.problem = "";
      } catch (error) {
        this.problem = /** @type {Error} */ (error).message;
        this.working = false;
      }
      if (--this.#pending || this.#closed) return;
      this.#catchUp();
      this.#schedule();
      this.#onChange();
    });
  }

  #catchUp() {
    const { timeline } = this;
    if (this.following || this.#awaited) timeline.seek(timeline.head);
    if (this.working) return;
    if (this.following) this.playing = this.following = false;
    const phase = this.#awaited?.phase;
    const arrived = timeline.head >= (this.#awaited?.step ?? 0) && this.run.status === "paused";
    this.#awaited = null;
    if (phase && arrived && timeline.step.change.phase !== phase)
      this.#ask(timeline.head + 1, phase);
  }

  #schedule() {
    if (this.#pending || this.#closed || (this.ended && !this.working)) return;
    this.#poll = setTimeout(() => this.#request(), this.working ? POLL_BUSY_MS : POLL_IDLE_MS);
  }
}
