// The prompts and replies behind the selected node, or behind the current step.

import { changeDetector, el, fill } from "../core/dom.js";
import { count, label } from "../core/format.js";

const MAX_CALLS = 60;
/** @type {Record<string, string>} what the sandbox is sent, in place of a prompt */
const SENT = { sandbox: "Program and tests", scoring: "Code", program: "Program" };

export class CallsTab {
  element = el(".tab");
  /** @type {(Sought & { source: Scene["source"] }) | null} shown once, when its run is drawn */
  sought = null;
  #changed = changeDetector();
  #latest = 0;
  /** @type {Set<string>} */
  #openPrompts = new Set();
  #onEdit;
  #onThinking;

  /**
   * @param {(call: Call) => void} onEdit
   * @param {(call: Call) => void} onThinking
   */
  constructor(onEdit, onThinking) {
    this.#onThinking = onThinking;
    this.#onEdit = onEdit;
  }

  /** @param {Scene} scene */
  async update(scene) {
    const { source, selected, timeline, display, run } = scene;
    const cursor = timeline.cursor;
    if (!this.#changed(source, selected?.id, cursor)) return;
    const ticket = ++this.#latest;
    /** @type {{ node?: number, step?: number }[]} */
    let filters = timeline.step.change.calls ? [{ step: cursor }] : [];
    if (selected) {
      const [born] = timeline.history(selected);
      filters = [{ node: selected.id }];
      if (typeof born.patch.parent === "number")
        filters.push({ node: born.patch.parent, step: born.step });
    }
    const found = await Promise.all(filters.map((filter) => source.calls(filter).catch(() => [])));
    const steps = new Set(found.flat().map(({ step }) => step));
    await Promise.allSettled(
      [...steps].slice(0, MAX_CALLS).map((at) => timeline.explain(source, at)),
    );
    if (ticket !== this.#latest) return;
    const calls = found
      .flat()
      .filter((call) => call.step <= cursor)
      .sort((a, b) => Number(a.id) - Number(b.id));
    const subject = selected ? `behind “${label(selected, display)}”` : `in step ${cursor}`;
    const none = run.calls ? "" : " This run has asked no model.";
    const more =
      calls.length > MAX_CALLS
        ? ` The first ${MAX_CALLS} are shown; click a node for its own.`
        : "";
    const sought = this.sought?.source === source ? this.sought : null;
    const shown = calls.filter(({ id }, index) => index < MAX_CALLS || id === sought?.call);
    const cards = shown.map((call) => this.#card(call, scene));
    fill(
      this.element,
      el("p.hint", {}, `${count(calls.length, "call")} ${subject}.${none}${more}`),
      ...cards,
    );
    if (!sought) return;
    this.sought = null;
    const card = cards[shown.findIndex(({ id }) => id === sought.call)];
    if (card) bringIntoView(card, sought);
  }

  /**
   * @param {Call} call
   * @param {Scene} scene
   */
  #card(call, { timeline, selected, display }) {
    const { change, why } = timeline.steps[call.step];
    const unparsed = change.unparsed?.includes(Number(call.id));
    const reading = why.readings?.[change.calls?.indexOf(Number(call.id)) ?? -1];
    const about = call.node === null ? null : timeline.nodes[Number(call.node)];
    const simulated = call.model.startsWith("sim:");
    const facts = [
      call.source === "edited"
        ? "not the model’s: edited in a branch"
        : simulated
          ? `simulated (${call.model})`
          : call.model,
      call.source === "reused" && "reused from a parent run",
      `step ${call.step}`,
      call.source !== "edited" &&
        call.model !== "sandbox" &&
        count(call.prompt_tokens + call.reply_tokens, "token"),
      call.seconds > 0 && `${call.seconds.toFixed(1)} s`,
      call.retries > 0 && `retried ${call.retries}×`,
    ];
    const ontoggle = (/** @type {{ target: HTMLDetailsElement }} */ { target }) => {
      if (target.open) this.#openPrompts.add(call.id);
      else this.#openPrompts.delete(call.id);
    };
    return el(
      "article.call",
      {},
      el(
        "header",
        {},
        el("strong", {}, call.role),
        el(
          "span",
          {},
          `call ${call.id}${about && about.id !== selected?.id ? ` · ${label(about, display)}` : ""}`,
        ),
        call.finish_reason === "length" && el("span.chip.warn", {}, "cut off"),
        unparsed && el("span.chip.warn", {}, "unparsed"),
        el(
          "button.quiet.branching",
          { onclick: () => this.#onEdit(call), title: "Edit the prompt or the reply in a branch" },
          "Edit…",
        ),
      ),
      call.prompt !== null &&
        el(
          "details",
          { open: this.#openPrompts.has(call.id), ontoggle },
          el("summary", {}, SENT[call.role] ?? "Prompt"),
          el("pre.prompt", { tabIndex: 0 }, call.prompt),
        ),
      call.reasoning &&
        el(
          "details",
          {},
          el("summary", {}, "Reasoning"),
          el("pre", { tabIndex: 0 }, call.reasoning),
        ),
      (call.reasoning || /<think>\s*[^\s<]|[^\s>]\s*<\/think>/.test(call.reply)) &&
        !display.traits.includes("thinking") &&
        el(
          "button.outline.thinking.needs-server",
          { onclick: () => this.#onThinking(call) },
          "Show the thinking as a tree",
        ),
      typeof call.params?.prefill === "string" &&
        el(
          "details",
          {},
          el("summary", {}, "Start of the reply, given to the model"),
          el("pre", { tabIndex: 0 }, call.params.prefill),
        ),
      el("pre.reply", { tabIndex: 0 }, call.reply || el("em", {}, "empty reply")),
      reading && el("p", {}, el("span.muted", {}, "Read as "), reading),
      el("p.muted", {}, [facts.filter(Boolean).join(" · "), ...call.notes].join(". ")),
    );
  }
}

/**
 * Marks the text as `find_text` matches it: in any case, and with spaces of any width.
 * @param {HTMLElement} card
 * @param {Sought} sought
 */
function bringIntoView(card, { in: place, text = "" }) {
  card.scrollIntoView({ block: "nearest" });
  const words = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(words.replace(/\s+/g, "\\s+"), "i");
  const boxes = card.querySelectorAll(place === "prompt" ? ".sl-prompt" : "pre:not(.sl-prompt)");
  for (const box of words ? boxes : []) {
    const whole = box.textContent ?? "";
    const found = pattern.exec(whole);
    if (!found) continue;
    const mark = el("mark", {}, found[0]);
    fill(box, whole.slice(0, found.index), mark, whole.slice(found.index + found[0].length));
    box.closest("details")?.setAttribute("open", "");
    return mark.scrollIntoView({ block: "nearest" });
  }
}
