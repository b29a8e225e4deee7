// The tabs beside the tree.

import { BeliefTab } from "../beliefs/belief_tab.js";
import { el } from "../core/dom.js";
import { CallsTab } from "./calls_tab.js";
import { CodeTab } from "./code_tab.js";
import { FrontierTab } from "./frontier_tab.js";
import { NodeTab } from "./node_tab.js";
import { TimelineTab } from "./timeline_tab.js";

const [PROMPTS, FRONTIER, CODE, BELIEF, TIMELINE] = [1, 2, 3, 4, 5];

export class Inspector {
  element;
  #tabs;
  #calls;
  #editStep;
  #current = 0;
  /** @type {Scene | null} */
  #scene = null;

  /**
   * @param {(id: number) => void} onSelect
   * @param {(call?: Call) => void} onBranch
   * @param {(step: number) => void} onSeek
   * @param {(call: Call) => void} onThinking
   */
  constructor(onSelect, onBranch, onSeek, onThinking) {
    this.#calls = new CallsTab(onBranch, onThinking);
    const views = {
      Node: new NodeTab(onSelect),
      Prompts: this.#calls,
      Frontier: new FrontierTab(onSelect),
      Code: new CodeTab(),
      Belief: new BeliefTab((node) => {
        onSelect(node);
        this.show(PROMPTS);
      }),
      Timeline: new TimelineTab((step) => {
        onSeek(step);
        this.show(PROMPTS);
      }),
    };
    this.#tabs = Object.entries(views).map(([name, view], index) => ({
      view,
      button: el("button", { role: "tab", onclick: () => this.show(index) }, name),
    }));
    for (const [name, { element }] of Object.entries(views))
      Object.assign(element, { role: "tabpanel", ariaLabel: name, tabIndex: 0 });
    const branch = el(
      "button.outline.branching",
      { onclick: () => onBranch(), title: "Change something and continue (B)" },
      "Branch here…",
    );
    this.#editStep = el(
      "button.outline",
      { onclick: () => onBranch(), title: "Rewrite the selected step, and continue from it (B)" },
      "Edit step…",
    );
    this.element = el(
      "section.panel.inspector",
      {},
      el(
        "header",
        {},
        el(".tabs", { role: "tablist" }, ...this.#tabs.map(({ button }) => button)),
        branch,
        this.#editStep,
      ),
      ...this.#tabs.map(({ view }) => view.element),
    );
    this.show(0);
  }

  /**
   * @param {Scene["source"]} source the run that is being opened
   * @param {Sought} sought
   */
  reveal(source, sought) {
    this.#calls.sought = { ...sought, source };
    this.show(sought.call === null ? 0 : PROMPTS);
  }

  /** @param {number} place among the tabs that are on show, from 0 */
  showAt(place) {
    const tab = this.#tabs.filter(({ button }) => !button.hidden)[place];
    if (tab) this.show(this.#tabs.indexOf(tab));
  }

  /** @param {number} index */
  show(index) {
    if (this.#tabs[index].button.hidden) return;
    this.#current = index;
    this.#tabs.forEach(({ view, button }, i) => {
      view.element.hidden = i !== index;
      button.ariaSelected = String(i === index);
    });
    if (this.#scene) this.update(this.#scene);
  }

  /** @param {Scene} scene */
  update(scene) {
    const opened = scene.timeline !== this.#scene?.timeline;
    this.#scene = scene;
    const hasCode = scene.display.evolution || scene.timeline.heuristics.length > 0;
    this.#tabs[CODE].button.hidden = !hasCode;
    this.#tabs[BELIEF].button.hidden = !scene.display.beliefs;
    // What another program has yet to look at cannot be told from its calls.
    const ofCalls = Boolean(scene.display.origin) && !scene.display.lacks?.includes("prompts");
    this.#tabs[TIMELINE].button.hidden = !ofCalls || Boolean(scene.display.edits_steps);
    this.#editStep.hidden = !scene.display.edits_steps;
    this.#tabs[FRONTIER].button.hidden = Boolean(scene.display.inferred);
    if (opened && scene.display.evolution) return this.show(CODE);
    if (opened && scene.display.beliefs) return this.show(BELIEF);
    if (this.#tabs[this.#current].button.hidden) return this.show(0);
    this.#tabs[this.#current].view.update(scene);
  }
}
