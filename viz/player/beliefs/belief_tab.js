// The hypotheses, with what last changed in them; and the latest decision, with its simulations.

import { changeDetector, el, fill } from "../core/dom.js";
import { number, percent } from "../core/format.js";

export class BeliefTab {
  element = el(".tab.mind");
  #changed = changeDetector();
  #onPrompts;

  /** @param {(node: number) => void} onPrompts shows the calls behind a node */
  constructor(onPrompts) {
    this.#onPrompts = onPrompts;
  }

  /** @param {Scene} scene */
  update({ timeline }) {
    if (!this.#changed(timeline, timeline.cursor)) return;
    fill(this.element, ...hypotheses(timeline), ...this.#decision(timeline));
  }

  /** @param {Scene["timeline"]} timeline */
  #decision(timeline) {
    const [decision] = timeline.carrying("candidates");
    if (!decision) return [];
    const candidates = decision.change.candidates ?? [];
    const look = timeline.carrying("look").findLast(({ step }) => step > decision.step)
      ?.change.look;
    const simulated = candidates.some(({ foresights }) => foresights);
    const score = (/** @type {Candidate} */ { node }) => timeline.nodes[node].value;
    const most = Math.max(1e-9, ...candidates.map((each) => Math.abs(score(each) ?? 0)));
    /** @type {(node: number, text: string) => HTMLElement} */
    const link = (node, text) =>
      el("button", { title: "Show its prompts", onclick: () => this.#onPrompts(node) }, text);

    const rows = candidates
      .toSorted((a, b) => (score(b) ?? -Infinity) - (score(a) ?? -Infinity))
      .flatMap((each) => {
        const bar = el("i.gain");
        bar.style.width = percent(Math.max(0, score(each) ?? 0) / most).replace("<", "");
        const chosen = timeline.nodes[each.node].status === "expanded";
        const foresights = (each.foresights ?? []).map(({ node, things, share, entropy }) =>
          el(
            "tr.foresight",
            {},
            el("td", {}, link(node, things.join(", ") || "nothing")),
            el("td", { colSpan: 2 }, `${percent(share)} of samples, entropy ${number(entropy)}`),
          ),
        );
        const own = el(
          `tr${chosen ? ".chosen" : ""}`,
          {},
          el("td", {}, simulated ? link(each.node, each.type) : each.type),
          el("td", {}, percent(each.belief)),
          el("td", {}, bar, el("span", {}, number(score(each)))),
        );
        return [own, ...foresights];
      });
    const head = [
      simulated ? "check, and its simulations" : "check",
      "belief",
      simulated ? "information gain" : "score",
    ];
    const aligned = look?.alignment === undefined ? "" : ` Alignment ${number(look.alignment)}.`;
    return [
      el("h4", {}, `Decision at step ${decision.step}`),
      !simulated && el("p.hint", {}, timeline.steps[decision.step].why.sentence),
      look &&
        el("p", {}, `Saw in ${look.place}: ${look.things.join(", ") || "nothing"}.${aligned}`),
      el("table.decision", {}, el("tr", {}, ...head.map((name) => el("th", {}, name))), ...rows),
    ];
  }
}

/** @param {Scene["timeline"]} timeline */
function hypotheses(timeline) {
  const [now, before] = timeline.carrying("belief");
  if (!now) return [el("p.hint", {}, "The agent holds no belief yet.")];
  const [lines, old] = [now, before].map((each) => each?.change.belief?.hypotheses ?? []);
  if (!lines.length && !old.length) return [el("p.hint", {}, "This agent keeps no hypotheses.")];
  const look = timeline.carrying("look").find(({ step }) => step < now.step && step > before?.step);
  const cause =
    now.change.phase === "intervene"
      ? ", after your change"
      : look
        ? `, after ${look.change.look?.place}`
        : "";
  return [
    el("h4", {}, `Hypotheses${cause}`),
    el(
      "ul.hypotheses",
      {},
      ...lines.map((line) =>
        el("li", {}, before && !old.includes(line) ? el("ins", {}, line) : line),
      ),
      ...old
        .filter((line) => !lines.includes(line))
        .map((line) => el("li", {}, el("del", {}, line))),
    ),
  ];
}
