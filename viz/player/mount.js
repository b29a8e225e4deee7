// Puts the player into a Streamlit page. There is one player for the life of the browser tab, so
// nothing that Streamlit does to the page can reset its zoom, selection or tab.

import { resumePresenting } from "./controls/presenter.js";
import { fitToWindow, loadStylesAndTree, whenPageShifts } from "./core/embedding.js";
import { Source } from "./core/source.js";
import { Player } from "./player.js";

const SETTLE_MS = 250;
// Changing the address is slow, so a replay does it less often.
const PLAYING_MS = 800;

/** @type {any} the latest arguments from Streamlit */
let component;
/** @type {Promise<Player> | undefined} */
let starting;
let openedAs = "";
let reportedStatus = "";
let resumesSeen = 0;
let wantedQuery = "";
let linkTimer = 0;
let debugging = false;

/** @param {any} latest */
export async function mount(latest) {
  component = latest;
  starting ??= start();
  const player = await starting;
  const { data, parentElement } = component;
  if (player.element.parentElement !== parentElement) parentElement.append(player.element);
  fitToWindow(player.element);
  reportedStatus = data.status;
  player.showsBeliefs = Boolean(data.overlays);
  if (data.overlays)
    player.board.overlay(data.overlays.map((/** @type {string} */ id) => new Source(id)));
  player.breakpoints.wanted = data.breakpoints ?? [];
  player.truth.word = data.word ?? { good: "", solution: "" };
  if (debugging !== Boolean(data.word)) player.truth.on = debugging = Boolean(data.word);
  player.element.classList.toggle("sl-debugging", debugging);
  player.redraw();
  if (openedAs !== `${data.run} ${data.visit}`) {
    openedAs = `${data.run} ${data.visit}`;
    await player.open(new Source(data.run), data);
  } else if (data.resumes !== resumesSeen) {
    player.opened?.playback.seek(Infinity);
    player.opened?.playback.play();
  }
  resumesSeen = data.resumes;
}

async function start() {
  await loadStylesAndTree();
  const player = new Player({
    branch: (at) => component.setTriggerValue("branch", { ...at, run: component.data.run }),
    diagnose: () => component.setTriggerValue("diagnose", component.data.run),
    share: (step) => component.setTriggerValue("share", { step, run: component.data.run }),
    markGood: (node) => component.setTriggerValue("good", String(node)),
    thinking: (call) => component.setTriggerValue("thinking", { call, run: component.data.run }),
    changed,
  });
  resumePresenting();
  // For the browser tests, which must find nodes on a canvas.
  player.element.player = player;
  const refit = () => {
    fitToWindow(player.element);
    player.redraw();
  };
  whenPageShifts(() => player.element, refit);
  return player;
}

/** @type {import("./player.js").Listener["changed"]} */
function changed(playback, selected) {
  const { run } = playback;
  if (run.id !== component.data.run) return;
  // The page shows how a run stopped: a banner if it went wrong, or its questions to a person.
  const status = playback.working ? "" : run.status === "paused" ? playback.turn : run.status;
  if (status !== reportedStatus) {
    reportedStatus = status;
    component.setTriggerValue("status", `${run.id} ${status}`);
  }
  // A link without a step follows the run, which is what reloading a live run should do.
  const place = {
    run: run.id,
    step: playback.following ? null : playback.timeline.cursor,
    node: selected,
    view: new URLSearchParams(location.search).get("view"),
  };
  linkTo(
    Object.entries(place)
      .flatMap(([key, value]) => (value === null ? [] : `${key}=${encodeURIComponent(value)}`))
      .join("&"),
    playback.playing ? PLAYING_MS : SETTLE_MS,
  );
}

/**
 * Browsers limit how often the address may change, so this is throttled.
 * @param {string} query
 * @param {number} pause milliseconds until it may change again
 */
function linkTo(query, pause) {
  wantedQuery = query;
  if (linkTimer || location.search === `?${query}`) return;
  const write = () => {
    const showing =
      component.parentElement.isConnected && wantedQuery.startsWith(`run=${component.data.run}`);
    if (showing && new URLSearchParams(location.search).get("run") === component.data.run) {
      history.replaceState(history.state, "", `?${wantedQuery}`);
    }
  };
  write();
  linkTimer = setTimeout(() => {
    linkTimer = 0;
    write();
  }, pause);
}
