// The play, step, scrub and speed controls, and their keys.

import { changeDetector, el, fill, icon, iconButton } from "../core/dom.js";
import { SPEEDS } from "../core/playback.js";

export const ICONS = {
  first: "M6 5h2v14H6zM19 5v14L9 12z",
  last: "M16 5h2v14h-2zM5 5v14l10-7z",
  back: "M15.5 5l1.5 1.5-5.5 5.5 5.5 5.5-1.5 1.5-7-7z",
  forward: "M8.5 5 7 6.5l5.5 5.5L7 17.5 8.5 19l7-7z",
  roundBack: "M12 6v12l-9-6zM21 6v12l-9-6z",
  roundForward: "M12 6v12l9-6zM3 6v12l9-6z",
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
};

const SHORTCUTS = [
  ["Space", "play or pause"],
  ["← →", "one step"],
  ["Shift ← →", "one level or iteration"],
  ["↑ ↓", "select the previous or next node"],
  ["Home End", "first or latest step"],
  ["− +", "speed"],
  ["1 2 3 4", "Node, Prompts, Frontier, Code or Belief"],
  ["B", "branch here"],
  ["T", "show the truth"],
  ["D", "next deviation (Shift: previous)"],
  ["M", "bookmark this step"],
  ["PgUp PgDn", "previous or next bookmark"],
  ["Q", "practice: play the algorithm yourself"],
  ["?", "glossary"],
  ["V", "presenter mode"],
  ["P N", "previous or next breakpoint"],
  ["O", "overview of the whole tree"],
  ["F", "fit the tree"],
  ["Esc", "clear the selection"],
];

export class Transport {
  element;
  #play = el("button.play");
  #scrubber = el("input", { type: "range", min: 0, ariaLabel: "Step" });
  #fork = el("i.fork");
  #position = el("span.position");
  #speed = el("select", { ariaLabel: "Speed" });
  #rounds;
  #playChanged = changeDetector();
  #current;

  /**
   * @param {() => { playback: import("../core/playback.js").Playback, display: Display }} current
   * @param {{ breaks: Element, ticks: Element[], tools: Element[] }} extras
   */
  constructor(current, { breaks, ticks, tools }) {
    this.#current = current;
    /** @type {(name: keyof typeof ICONS, ariaLabel: string, keys: string, onclick: () => void) => HTMLElement} */
    const button = (name, ariaLabel, keys, onclick) =>
      iconButton(ariaLabel, keys, ICONS[name], onclick);
    this.#rounds = [
      button("roundBack", "", "", () => this.#move(-1, true)),
      button("roundForward", "", "", () => this.#move(1, true)),
    ];
    this.#play.onclick = () => current().playback.toggle();
    this.#scrubber.oninput = () => current().playback.seek(Number(this.#scrubber.value));
    fill(
      this.#speed,
      ...SPEEDS.map((value) =>
        el("option", { value }, value === SPEEDS.at(-1) ? "fastest" : `${value} / s`),
      ),
    );
    this.#speed.title = "Steps per second (− +)";
    this.#speed.onchange = () => {
      current().playback.setSpeed(Number(this.#speed.value));
      this.#speed.blur();
    };
    const keys = SHORTCUTS.flatMap(([key, does]) => [el("dt", {}, key), el("dd", {}, does)]);
    this.element = el(
      ".transport",
      {},
      button("first", "First step", "Home", () => current().playback.seek(0)),
      this.#rounds[0],
      button("back", "Step back", "←", () => this.#move(-1, false)),
      this.#play,
      button("forward", "Step forward", "→", () => this.#move(1, false)),
      this.#rounds[1],
      button("last", "Latest step", "End", () => current().playback.seek(Infinity)),
      breaks,
      el(".scrubber", {}, this.#scrubber, this.#fork, ...ticks),
      this.#position,
      this.#speed,
      ...tools,
      el("details.keys", {}, el("summary", {}, "Keys"), el("dl", {}, ...keys)),
    );
  }

  /**
   * @param {number} direction
   * @param {boolean} byRound
   */
  #move(direction, byRound) {
    const { playback, display } = this.#current();
    playback.move(direction, byRound ? display.round_phase : undefined);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {Record<string, () => void>}
   */
  keys(event) {
    const { playback } = this.#current();
    /** @type {(by: number) => void} */
    const shift = (by) =>
      playback.setSpeed(SPEEDS[SPEEDS.indexOf(playback.speed) + by] ?? playback.speed);
    return {
      " ": () => playback.toggle(),
      arrowleft: () => this.#move(-1, event.shiftKey),
      arrowright: () => this.#move(1, event.shiftKey),
      home: () => playback.seek(0),
      end: () => playback.seek(Infinity),
      "-": () => shift(-1),
      "+": () => shift(1),
      "=": () => shift(1),
    };
  }

  update() {
    const { playback, display } = this.#current();
    const { cursor, head } = playback.timeline;
    const word = playback.busy ? "Pause" : playback.ended && cursor === head ? "Replay" : "Play";
    if (this.#playChanged(word, display)) {
      fill(this.#play, icon(playback.busy ? ICONS.pause : ICONS.play), word);
      this.#play.title = `${word} (Space)`;
      ["Previous", "Next"].forEach((way, i) => {
        const ariaLabel = `${way} ${display.round_name}`;
        Object.assign(this.#rounds[i], { ariaLabel, title: `${ariaLabel} (Shift ${"←→"[i]})` });
      });
    }
    Object.assign(this.#scrubber, { max: head, value: cursor });
    this.#position.textContent = `step ${cursor.toLocaleString("en")} of ${head.toLocaleString("en")}${playback.ended ? "" : " so far"}`;
    if (Number(this.#speed.value) !== playback.speed) this.#speed.value = playback.speed;
    const fork = playback.run.fork_step;
    Object.assign(this.#fork, { hidden: fork === null, title: `Branched at step ${fork}` });
    this.#fork.style.setProperty("--at", (fork ?? 0) / (head || 1));
  }
}
