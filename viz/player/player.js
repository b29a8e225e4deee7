// The player: it owns the cursor and the selection, and keeps its views in step with them.

import { BeliefBoard } from "./beliefs/belief_board.js";
import { Bookmarks } from "./controls/bookmarks.js";
import { Breakpoints, MARK_COLOURS, markAt, TruthOverlay } from "./controls/debugging.js";
import { Flags } from "./controls/flags.js";
import { Header } from "./controls/header.js";
import { Narration } from "./controls/narration.js";
import { clickerKeys, isPresenting, presenterButton } from "./controls/presenter.js";
import { Transport } from "./controls/transport.js";
import { changeDetector, el, iconButton, keepFocus, keyIsTaken, remembered } from "./core/dom.js";
import { Playback, SPEEDS } from "./core/playback.js";
import { LIGHT, ranking, themeOf } from "./core/theme.js";
import { Inspector } from "./inspector/inspector.js";
import { Practice } from "./practice/practice.js";
import { MapView } from "./tree/grid_map.js";
import { fillColourLegend, fillLegend } from "./tree/legend.js";
import { Overview } from "./tree/overview.js";
import { TreeView } from "./tree/tree.js";

const LOOKAHEAD = 150;
const EXPORT_ICON = "M11 4h2v8.2l3.1-3.1 1.4 1.4L12 16l-5.5-5.5 1.4-1.4 3.1 3.1zM5 18h14v2H5z";

/**
 * @typedef {object} Listener
 * @property {(at: { step: number, node: number | null, call: number | null }) => void} branch
 * @property {() => void} diagnose
 * @property {(call: string) => void} [thinking]
 * @property {(step: number) => void} share
 * @property {(node: number) => void} markGood
 * @property {(playback: Playback, selected: number | null) => void} changed
 */

export class Player {
  /** @type {{ playback: Playback, source: Scene["source"] } & Setting | null} */
  opened = null;
  /** @type {number | null} */
  selected = null;
  #select = (/** @type {number | null} */ id) => {
    if (this.practice.on) this.practice.pick(id);
    else this.selected = id;
    this.redraw();
  };
  practice = new Practice(this);
  tree = new TreeView(this.#select);
  #map = new MapView(this.#select);
  overview = new Overview(this.#select, () => this.redraw());
  board = new BeliefBoard((step) => this.opened?.playback.seek(step));
  /** Whether the stage shows the beliefs, and not the tree. */
  showsBeliefs = false;
  #legend = el(".legend");
  #header = new Header(() => this.#listener.diagnose());
  #problem = el("p.problem", { role: "alert", hidden: true });
  #loading = el("p.loading", { role: "status" });
  #current = () => /** @type {NonNullable<Player["opened"]>} */ (this.opened);
  truth = new TruthOverlay(() => this.redraw());
  breakpoints = new Breakpoints(this.#current, () => this.redraw());
  #flags = new Flags(
    this.#current,
    (step, node) => this.goTo(step, node),
    () => this.redraw(),
  );
  #bookmarks = new Bookmarks(this);
  #share = iconButton("Export", "", EXPORT_ICON, () => {
    this.#current().playback.pause();
    this.#listener.share(this.#current().playback.timeline.cursor);
  });
  #transport = new Transport(this.#current, {
    breaks: this.breakpoints.element,
    ticks: [this.breakpoints.ticks, this.#flags.ticks, this.#bookmarks.ticks],
    tools: [this.#bookmarks.button, el(".needs-server", {}, this.#share), presenterButton()],
  });
  #markGood = el(
    "button.quiet.mark-good",
    {
      onclick: () => this.#listener.markGood(this.selected ?? 0),
      title: "Tell the diagnosis that this node leads to a solution",
    },
    "Mark as good",
  );
  #inspector = new Inspector(
    this.#select,
    (call) => this.#branch(call),
    (step) => this.goTo(step, null),
    (call) => this.#listener.thinking?.(call.id),
  );
  #narration = new Narration(this.#select);
  #body = el(
    ".body",
    { hidden: true },
    this.#header.element,
    el(".controls", {}, this.#transport.element, this.#bookmarks.element),
    el(
      "section.panel.stage",
      {},
      el(".views", {}, this.tree.element, this.overview.element, this.#map.element),
      el(
        ".tools",
        {},
        el("button.quiet", { onclick: () => this.#fit(), title: "Fit the tree (F)" }, "Fit"),
        this.overview.button,
        this.truth.button,
        this.practice.button,
        this.#markGood,
        this.breakpoints.reason,
      ),
      this.#legend,
    ),
    this.board.element,
    this.practice.element,
    this.#inspector.element,
    this.#narration.story,
    this.#narration.code,
  );
  element = el(".player", { tabIndex: -1 }, this.#problem, this.#loading, this.#body);
  #sceneChanged = changeDetector();
  #speedChanged = changeDetector();
  #legendChanged = changeDetector();
  #frame = 0;
  #openings = 0;
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    // In the capture phase, so that the scrubber's own arrow keys do not move it a second time.
    document.addEventListener("keydown", (event) => this.#onKey(event), true);
    keepFocus(this.element);
    this.#narration.told.append(this.#flags.note);
  }

  /**
   * @param {Scene["source"]} source
   * @param {{ step: number | null, node: number | null, play: boolean, reveal?: Sought | null, practice?: boolean }} start
   */
  async open(source, { step, node, play, reveal, practice }) {
    const ticket = ++this.#openings;
    const playback = new Playback(source, () => this.redraw());
    const speed = Number(remembered("speed"));
    playback.speed = SPEEDS.includes(speed) ? speed : 1;
    const loading = (/** @type {number} */ share) => {
      if (ticket === this.#openings)
        this.#loading.textContent = `Loading a long run: ${Math.round(100 * share)}%`;
    };
    try {
      const [setting] = await Promise.all([source.setting(), playback.open(step, loading)]);
      if (ticket !== this.#openings) return playback.close();
      this.practice.leave();
      this.opened?.playback.close();
      const related = this.opened?.family === setting.family;
      this.opened = { playback, source, ...setting };
      playback.readOnly = setting.read_only;
      this.selected = node;
      if (!related || reveal) this.#fit();
      this.#body.hidden = false;
      if (reveal) this.#inspector.reveal(source, reveal);
      if (play) playback.play();
      // The user may have moved on to a field while the run was loading.
      if (!document.activeElement?.closest("input, textarea, [role=dialog], [role=listbox]"))
        this.element.focus({ preventScroll: true });
      if (practice) await this.practice.start(playback.timeline.cursor);
      this.redraw();
    } catch (error) {
      playback.close();
      Object.assign(this.#problem, {
        hidden: false,
        textContent: /** @type {Error} */ (error).message,
      });
    } finally {
      this.#loading.textContent = "";
    }
  }

  /**
   * @param {number} step
   * @param {number | null} node
   */
  goTo(step, node) {
    this.opened?.playback.seek(step);
    this.#select(node);
  }

  /**
   * A clicker's next and back: by bookmark where there is one, and otherwise by step.
   * @param {number} direction
   */
  #advance(direction) {
    if (!this.#bookmarks.jump(direction)) this.opened?.playback.move(direction);
  }

  /**
   * Selects the node that was made before or after the selected one.
   * @param {number} direction
   */
  #walk(direction) {
    const { nodes, focus } = this.#current().playback.timeline;
    const from = this.selected ?? (focus[0]?.id ?? 0) - direction;
    this.#select((from + direction + nodes.length) % nodes.length);
  }

  #fit() {
    this.tree.fit();
    this.overview.zoomTo(null);
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #draw() {
    if (!this.opened || !this.element.parentElement) return;
    const { playback, source, display, board } = this.opened;
    const { timeline, run } = playback;
    const theme = this.element.isConnected ? themeOf(this.element.parentElement) : LIGHT;
    this.element.classList.toggle("sl-dark", theme.dark);
    Object.assign(this.#problem, { hidden: !playback.problem, textContent: playback.problem });
    if (this.#speedChanged(playback.speed)) remembered("speed", String(playback.speed));
    this.#header.update(run, display, playback.activity);
    this.#transport.update();
    this.breakpoints.update();
    this.#flags.update();
    this.#bookmarks.update();
    this.#markGood.hidden = this.selected === null;
    this.#listener.changed(playback, this.selected);
    this.tree.element.hidden = this.overview.on;
    this.element.classList.toggle("sl-fixed", Boolean(display.fixed));
    this.element.classList.toggle("sl-codeless", !display.pseudocode.length);
    const { on: practising, picked } = this.practice;
    this.element.classList.toggle("sl-practising", practising);
    const beliefs = this.showsBeliefs && Boolean(display.beliefs) && !practising;
    this.element.classList.toggle("sl-believing", beliefs);
    this.board.element.hidden = !beliefs;
    const grown = beliefs && timeline.head;
    const marks = practising ? null : this.truth.marks(source, timeline.head);
    for (const ahead of playback.playing ? [0, LOOKAHEAD] : [0])
      timeline.explain(source, timeline.cursor + ahead)?.then(
        () => this.redraw(),
        () => {},
      );
    this.#narration.update({ timeline, display, source });
    if (
      !this.#sceneChanged(
        timeline,
        timeline.cursor,
        this.selected,
        theme,
        grown,
        marks,
        isPresenting(),
        this.overview.view,
        picked,
      )
    )
      return;
    const selected = timeline.nodes[this.selected ?? -1] ?? null;
    const rank = ranking(timeline.nodes, display.lower_is_better);
    /** @type {Scene} */
    const scene = { timeline, source, display, board, run, selected, rank, theme };
    if (practising) scene.ring = ({ id }) => (picked.includes(id) ? theme.accent : undefined);
    if (marks) {
      const markOf = (/** @type {TreeNode} */ { id }) => markAt(marks, id, timeline.cursor);
      scene.markOf = markOf;
      scene.paint = (node) => MARK_COLOURS[markOf(node) ?? ""] ?? theme.paper;
      scene.interest = (node) => Number(markOf(node) === "optimal");
    }
    const { made, hasMerges, hasNesting, events } = timeline;
    const used = [made.size > 0, hasMerges, hasNesting, events.hasParticles];
    if (this.#legendChanged(display, marks, theme, ...used)) {
      if (marks)
        fillColourLegend(this.#legend, { ...MARK_COLOURS, unknown: theme.paper }, timeline);
      else fillLegend(this.#legend, scene);
    }
    const stage = beliefs
      ? [this.board]
      : [this.#map, this.overview.on ? this.overview : this.tree];
    for (const view of [...stage, this.#inspector]) view.update(scene);
  }

  /** @param {Call} [call] */
  #branch(call) {
    if (!this.opened || (this.opened.display.fixed && !this.opened.display.edits_steps)) return;
    const { playback } = this.opened;
    playback.pause();
    const { nodes, focus } = playback.timeline;
    // The one that the inspector shows.
    const node = (nodes[this.selected ?? -1] ?? focus[0] ?? nodes[0]).id;
    this.#listener.branch({
      step: playback.timeline.cursor,
      node,
      call: call ? Number(call.id) : null,
    });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (!this.opened || !this.element.isConnected || keyIsTaken(event)) return;
    /** @type {Record<string, () => void>} */
    const keys = {
      ...this.#transport.keys(event),
      1: () => this.#inspector.showAt(0),
      2: () => this.#inspector.showAt(1),
      3: () => this.#inspector.showAt(2),
      4: () => this.#inspector.showAt(3),
      // In a panel that has the focus, these scroll it.
      ...(event.target === this.element || event.target === document.body
        ? { arrowup: () => this.#walk(-1), arrowdown: () => this.#walk(1) }
        : {}),
      b: () => this.#branch(),
      f: () => this.#fit(),
      o: () => this.overview.toggle(),
      t: () => this.truth.toggle(),
      n: () => this.breakpoints.runTo(1),
      p: () => this.breakpoints.runTo(-1),
      d: () => this.#flags.jump(event.shiftKey ? -1 : 1),
      m: () => this.#bookmarks.edit(),
      q: () => this.practice.toggle(),
      escape: () => this.#select(null),
      ...clickerKeys((direction) => this.#advance(direction)),
    };
    // In a practice, the keys that move the cursor would give the answer away.
    const few = { q: keys.q, escape: keys.q, f: keys.f, v: keys.v };
    const act = (this.practice.on ? /** @type {typeof keys} */ (few) : keys)[
      event.key.toLowerCase()
    ];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
