// An exported file: the player, on runs that the file itself holds.

import { resumePresenting } from "./controls/presenter.js";
import { el } from "./core/dom.js";
import { Player } from "./player.js";

/**
 * @typedef {object} Held what searchlens/exporting/replay.py writes of a run
 * @property {Summary} summary
 * @property {Setting} setting
 * @property {string | null} parent the run that holds its steps and calls up to the fork
 * @property {boolean} is_branch
 * @property {Step[]} steps
 * @property {Call[]} calls
 * @property {TruthMarks["truth"]} truth
 * @property {TruthMarks["early_truth"]} early_truth
 * @property {Flag[]} deviations
 * @property {Survey} beliefs
 */

/**
 * @param {Held} run
 * @param {Record<string, string>} drawings
 * @param {Record<string, Piece[]>} formulas by paragraph
 * @returns {Scene["source"]}
 */
function sourceOf(run, drawings, formulas) {
  const refuse = () => Promise.reject(new Error("This is a recording, which cannot be changed."));
  return {
    setting: async () => run.setting,
    progress: async (first) => ({
      run: run.summary,
      working: false,
      steps: run.steps.slice(first),
    }),
    calls: async ({ node, step, first = 0, last = Infinity }) =>
      run.calls.filter(
        (call) =>
          first <= call.step &&
          call.step <= last &&
          (step ?? call.step) === call.step &&
          (node === undefined || call.node === `${node}`),
      ),
    drawing: async (state) => (Object.hasOwn(drawings, state) ? drawings[state] : null),
    typeset: async (texts) =>
      texts.map((text) => (Object.hasOwn(formulas, text) ? formulas[text] : [text])),
    truth: async () => ({ truth: run.truth, early_truth: run.early_truth }),
    deviations: async () => run.deviations,
    beliefs: async () => run.beliefs,
    whys: refuse,
    breaks: async () => [],
    send: refuse,
    bookmark: refuse,
  };
}

/** @returns {Promise<{ runs: Held[], first: { run: string, step: number | null }, home: string, drawings: Record<string, Record<string, string>>, formulas: Record<string, Piece[]> }>} */
function unpack() {
  const text = atob(document.getElementById("runs")?.textContent ?? "");
  const bytes = new Blob([Uint8Array.from(text, (character) => character.charCodeAt(0))]);
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {Held[]} runs parents first */
function inherit(runs) {
  for (const run of runs) {
    const parent = runs.find(({ summary }) => summary.id === run.parent);
    const fork = run.summary.fork_step ?? 0;
    if (!parent) continue;
    run.steps = [...parent.steps.slice(0, fork + 1), ...run.steps];
    run.calls = [...parent.calls.filter(({ step }) => step <= fork), ...run.calls];
  }
}

async function start() {
  const { runs, first, home, drawings, formulas } = await unpack();
  inherit(runs);
  const nothing = () => {};
  const idle = { branch: nothing, diagnose: nothing, markGood: nothing, share: nothing };
  const player = new Player({ ...idle, changed: nothing });
  player.element.player = player;
  const notes = el("p.muted");
  const view = el("button.outline", { onclick: () => showBeliefs(!player.showsBeliefs) });
  const showBeliefs = (/** @type {boolean} */ on) => {
    player.showsBeliefs = on;
    view.textContent = on ? "Show the tree" : "Show the beliefs";
    player.redraw();
  };
  const options = runs.map(({ summary, setting, is_branch }) => {
    const name = summary.name || setting.display.method_title;
    const text = is_branch ? `└ from step ${summary.fork_step}: ${name}` : name;
    return el("option", { value: summary.id }, `${text} (${summary.status})`);
  });
  const picker = el("select", { ariaLabel: "Run", hidden: runs.length < 2 }, ...options);
  const sources = runs.map((run) => sourceOf(run, drawings[run.setting.family], formulas));
  /** @param {number | null} step */
  const open = (step) => {
    const { summary, setting } = runs[picker.selectedIndex];
    const stop = step === null ? setting.bookmarks[0] : undefined;
    notes.textContent = summary.notes;
    view.hidden = !setting.display.beliefs;
    showBeliefs(Boolean(setting.display.beliefs));
    const relatives = sources.filter(
      (_, i) => i !== picker.selectedIndex && runs[i].setting.family === setting.family,
    );
    player.board.overlay(setting.display.beliefs ? relatives.slice(0, 6) : []);
    const place = { step: stop?.step ?? step, node: stop?.node ?? null, play: false };
    player.open(sources[picker.selectedIndex], place);
  };
  picker.value = first.run;
  picker.onchange = () => open(null);
  const back = home && el("a", { href: home }, "‹ All runs");
  player.element.prepend(
    el("nav.bar", {}, el("b", {}, "SearchLens replay"), back, picker, view, notes),
  );
  document.body.append(player.element);
  resumePresenting();
  matchMedia("(prefers-color-scheme: dark)").onchange = () => player.redraw();
  addEventListener("resize", () => player.redraw());
  open(first.step);
}

start().catch((error) => {
  document.body.textContent = `This replay cannot be opened (${error}). It needs a browser from 2023 or later, and the whole file.`;
});
