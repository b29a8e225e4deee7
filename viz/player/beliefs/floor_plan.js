// The floor plan, shaded by belief, with the agent's route.

import { shape } from "../core/dom.js";
import { percent } from "../core/format.js";

const MARGIN = 3;
const LETTER = 5.6;

/** @param {BeliefView} view */
export function floorPlan({ survey, now, cursor, reveal }) {
  if (!survey.plan) return "This task is not installed here, so there is no plan.";
  const [width, height, rooms, places] = survey.plan;
  // A large plan is drawn smaller, and its text must not shrink with it.
  const zoom = Math.max(1, Math.max(width, height) / 300);
  const stops = survey.route.filter(({ step }) => step <= cursor);
  const seen = stops.at(-1)?.seen ?? {};
  // A belief is spread over the places that were unseen when it was formed.
  const seenThen = survey.route.findLast(({ step }) => step <= (now?.frame.step ?? 0))?.seen ?? {};

  const sights = [...new Set(stops.flatMap((stop) => Object.keys(stop.seen)))];
  const order = (/** @type {string} */ place) => `seen #${sights.indexOf(place) + 1}`;

  /** @param {string} place */
  const chance = (place) => {
    const [type, all] = Object.entries(survey.types).find(([, all]) => all.includes(place)) ?? [];
    if (!now || !type || !all) return null;
    if (now.belief.found) return Number(place === now.frame.place);
    const open = all.filter((other) => !Object.hasOwn(seenThen, other));
    return open.includes(place) ? now.belief.distribution[type] / open.length : 0;
  };

  const furniture = places.map(([name, x, y, w, h]) => {
    const p = chance(name);
    const things = Object.hasOwn(seen, name) ? seen[name] : null;
    const found = now?.belief.found && p;
    const note = found ? "found" : things ? order(name) : p === null ? "" : percent(p);
    const about = things ? `${name}: ${things.join(", ") || "empty"}` : name;
    const box = { x, y, width: w, height: h, rx: 4 };
    const centre = x + w / 2;
    const size = Math.min(11 * zoom, (w - 4) / ((LETTER / 11) * name.length));
    return shape(
      `g.place${(things && !found) || p === null ? ".spent" : ""}`,
      {},
      shape("title", {}, about),
      shape("rect.shade", { ...box, "fill-opacity": things && !found ? 0 : shade(p ?? 0) }),
      shape("text", { x: centre, y: y + h / 2 - 3, "font-size": size }, name),
      shape("text.strong", { x: centre, y: y + h / 2 + 11 * zoom, "font-size": 11 * zoom }, note),
      reveal &&
        name === now?.frame.place &&
        shape("rect.truth", box, shape("title", {}, `The ${now.belief.target} is here`)),
      reveal && name === now?.frame.place && shape("text.star", { x: x + 8, y: y + h - 4 }, "★"),
    );
  });
  const [cx, cy] = stops.at(-1)?.position ?? [0, 0];
  return shape(
    "svg",
    { viewBox: `${-MARGIN} ${-MARGIN} ${width + 2 * MARGIN} ${height + 2 * MARGIN}` },
    ...rooms.flatMap(([name, x, y, width, height]) => [
      shape("rect.room", { x, y, width, height, rx: 5 }),
      shape("text.axis.start", { x: x + 6, y: y + 14 }, name),
    ]),
    // Older moves fade, and all pass under the names.
    ...stops.slice(1).map(({ position }, i) =>
      shape("polyline.route", {
        points: `${stops[i].position} ${position}`,
        opacity: Math.max(0.18, 0.9 * 0.7 ** (stops.length - 2 - i)),
      }),
    ),
    ...furniture,
    shape("circle.agent", { cx, cy, r: 5 }, shape("title", {}, "The agent")),
  );
}

/** @param {number} p the root lets small chances show, and the cap keeps text legible */
export function shade(p) {
  return 0.72 * Math.sqrt(p);
}
