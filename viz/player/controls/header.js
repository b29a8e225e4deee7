// What the run is, and how it stands.

import { changeDetector, el, fill } from "../core/dom.js";
import { count } from "../core/format.js";
import { plainLine } from "../core/plain_line.js";

/** @type {Record<string, string>} */
export const STATUS_WORDS = {
  solved: "✓ solved",
  failed: "✗ failed",
  budget: "over budget",
};

const INFERRED =
  "Guessed from how text flows between the calls. The Timeline tab has just the calls.";
const FROM_WORDS = "Guessed from turns of phrase such as “wait” and “let me try another way”.";
const UNSOLVED = ["failed", "budget", "error", "finished"];

export class Header {
  element = el("header.header");
  #changed = changeDetector();
  #diagnose;

  /** @param {() => void} onclick */
  constructor(onclick) {
    const title = "Find the step at which the run was lost, and whose fault it was";
    this.#diagnose = el("button.outline.diagnose", { onclick, title }, "Diagnose");
  }

  /**
   * @param {Summary} run
   * @param {Display} display
   * @param {string} activity
   */
  update(run, display, activity) {
    const status = activity ? "running" : run.status;
    if (!this.#changed(display, status, activity, run.name, run.calls, run.unparsed, run.model))
      return;
    const caption = display.question ? plainLine(display.caption) : display.caption;
    const isKnown = display.task_title !== "Unknown task";
    const title = isKnown ? `${display.task_title} · ${caption}` : caption;
    const share = run.unparsed_share < 0.005 ? "<1" : Math.round(100 * run.unparsed_share);
    fill(
      this.element,
      el("strong", { title }, title),
      el(
        "span.method",
        { title: run.name },
        display.method_title,
        run.name && run.name !== caption && el("span.muted", {}, ` · ${run.name}`),
      ),
      display.inferred &&
        el(
          "span.chip.inferred",
          { title: display.traits.includes("thinking") ? FROM_WORDS : INFERRED },
          "inferred tree",
        ),
      el(`span.chip.model${run.simulated ? ".warn" : ""}`, { title: run.model }, modelText(run)),
      el(
        "span.totals",
        { title: `The whole run: ${count(run.tokens, "token")}` },
        count(run.calls, "call"),
        run.unparsed > 0 && ` · ${share}% unparsed`,
      ),
      el(
        `span.chip.status.status-${status}`,
        { title: run.message },
        activity ? `● ${activity}` : (STATUS_WORDS[status] ?? status),
      ),
      UNSOLVED.includes(status) &&
        !display.evolution &&
        (!display.fixed || Boolean(display.origin)) &&
        this.#diagnose,
    );
  }
}

/** @param {Summary} run */
export function modelText({ model, simulated }) {
  if (model.includes("sim:") && !/openai:|\byou\b/.test(model)) {
    const percent = (/** @type {string} */ share) => `${Number((100 * Number(share)).toFixed(1))}%`;
    const parts = model.replace(/^exact, /, "").replaceAll("=", " ");
    return `SIMULATED ${parts.replaceAll(/sim:([\d.e-]+)/g, (_, share) => percent(share))}`;
  }
  if (simulated) return `PARTLY SIMULATED · ${model}`;
  if (model === "unknown") return "model unknown";
  return model === "exact" ? "exact: no model" : model.replace(/^openai:/, "");
}
