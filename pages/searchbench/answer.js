// Plays two answers side by side. Only the pictures are markup, and they are ours.

/**
 * @typedef {{ move: string, number: number, cost: number, broken: boolean, picture: string }} Still
 * @typedef {{ title: string, frames: Still[], unplayed: string[], ending: string, correct: boolean }} Film
 */

const PACE = 650;

/** @param {{ data: { run: string, films: Film[], key: string }, parentElement: HTMLElement }} component */
export default function ({ data, parentElement }) {
  const host = /** @type {HTMLElement} */ (parentElement.querySelector(".films"));
  if (host.dataset.run === data.run) return;
  host.dataset.run = data.run;
  const last = Math.max(1, ...data.films.map((film) => film.frames.length)) - 1;
  const fault = data.films[0].frames.findIndex((frame) => frame.broken);
  const scrubber = make("input", { type: "range", min: 0, max: last, value: 0, ariaLabel: "Move" });
  const play = make("button", { className: "play", textContent: "Play" });
  const panels = data.films.map((film) => panelOf(film, jump));
  let timer = 0;

  /** @param {number} at */
  function show(at) {
    scrubber.value = String(at);
    for (const panel of panels) panel.show(Number(scrubber.value));
  }
  function stop() {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
  }
  /** @param {number} at */
  function jump(at) {
    stop();
    show(at);
  }
  function advance() {
    const at = Number(scrubber.value) + 1;
    show(at);
    if (at >= last || at === fault || !host.isConnected) stop();
  }
  play.onclick = () => {
    if (timer) return stop();
    if (Number(scrubber.value) >= last) show(0);
    play.textContent = "Pause";
    timer = window.setInterval(advance, PACE);
  };
  scrubber.oninput = () => jump(Number(scrubber.value));
  /** @type {(name: string, sign: string, by: number) => HTMLElement} */
  const stepper = (ariaLabel, textContent, by) =>
    make("button", { ariaLabel, textContent, onclick: () => jump(Number(scrubber.value) + by) });
  const buttons = [stepper("Previous move", "‹", -1), play, stepper("Next move", "›", 1)];
  const controls = make("div", { className: "controls" }, ...buttons, scrubber);
  host.replaceChildren(
    controls,
    ...panels.map((panel) => panel.element),
    make("p", { className: "hint", textContent: data.key }),
  );
  show(0);
}

/**
 * @param {Film} film
 * @param {(at: number) => void} jump
 */
function panelOf({ title, frames, unplayed, ending, correct }, jump) {
  const [picture, caption] = [make("div", { className: "picture" }), make("span", {})];
  const moves = frames.map(({ move, broken }, index) =>
    make("button", {
      textContent: move,
      className: broken ? "broken" : "",
      onclick: () => jump(index),
    }),
  );
  const rest = unplayed.map((textContent) => make("s", { textContent, title: "Not played" }));
  const outcome = make("p", {
    className: correct ? "ending yes" : "ending no",
    textContent: ending,
  });
  const element = make(
    "section",
    { className: "tile", ariaLabel: title },
    make("header", {}, make("b", { textContent: title }), caption),
    picture,
    make("div", { className: "moves" }, ...moves, ...rest),
    outcome,
  );
  /** @param {number} at */
  function show(at) {
    const index = Math.min(at, frames.length - 1);
    outcome.classList.toggle("reached", index === frames.length - 1);
    if (index < 0) return;
    const frame = frames[index];
    picture.innerHTML = frame.picture;
    element.classList.toggle("stopped", frame.broken);
    const where = frame.number ? `move ${frame.number}` : "the start";
    caption.textContent = frame.broken
      ? `stopped at element ${frame.number}`
      : `${where} · cost ${frame.cost}`;
    for (const [n, button] of moves.entries()) button.ariaCurrent = String(n === index);
    moves[index].scrollIntoView({ block: "nearest" });
  }
  return { element, show };
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {Node[]} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}
