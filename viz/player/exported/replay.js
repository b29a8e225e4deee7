// The player in an exported file, under a bar that chooses among the file's runs.

import { el } from "../core/dom.js";
import { Player } from "../player.js";

/**
 * @param {import("./held.js").File} file
 * @param {{ text: string, href: string, onclick?: () => void } | null} back
 */
export function replayOf({ runs, sources }, back) {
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
  /** @type {(id: string, step: number | null, practice?: boolean) => void} */
  const open = (id, step, practice) => {
    picker.value = id;
    const { summary, setting } = runs[picker.selectedIndex];
    const stop = step === null ? setting.bookmarks[0] : undefined;
    notes.textContent = summary.notes;
    view.hidden = !setting.display.beliefs;
    showBeliefs(Boolean(setting.display.beliefs));
    const relatives = sources.filter(
      (_, i) => i !== picker.selectedIndex && runs[i].setting.family === setting.family,
    );
    player.board.overlay(setting.display.beliefs ? relatives.slice(0, 6) : []);
    const place = { step: stop?.step ?? step, node: stop?.node ?? null, play: false, practice };
    player.open(sources[picker.selectedIndex], place);
  };
  picker.onchange = () => open(picker.value, null);
  const link = back && el("a", { href: back.href, onclick: back.onclick }, back.text);
  player.element.prepend(
    el("nav.bar", {}, el("b", {}, "SearchLens replay"), link, picker, view, notes),
  );
  addEventListener("resize", () => player.redraw());
  return { element: player.element, open };
}
