// How nodes and edges look to vis-network.

import { colour } from "../core/theme.js";

const SOURCE_DASHES = [6, 4];
/** @type {Record<string, string>} */
const SHAPES = { goal: "star", answered: "diamond", dead: "square", rejected: "square" };
/** @type {Record<string, number>} */
const SIZES = { star: 1.6, diamond: 1.25, square: 0.8 };

/** @param {TreeNode} node */
export function isFaded(node) {
  return node.status === "pruned" || node.status === "discarded";
}

/**
 * @param {TreeNode} node
 * @param {Scene} scene
 */
export function fillOf(node, { rank, theme, paint }) {
  if (paint) return paint(node);
  const place = rank(node);
  if (place !== null) return colour(place);
  if (node.status === "goal") return colour(1);
  if (node.nestedRoot && node.status === "answered") return theme.source;
  return node.status === "expanded" || (node.nestedRoot && node.value !== null)
    ? theme.line
    : theme.paper;
}

/**
 * @param {Item} item
 * @param {Scene} scene
 * @param {{ radius: number, mostVisits: number }} scale
 */
export function nodeMark({ key, node, stub }, scene, { radius, mostVisits }) {
  const { theme } = scene;
  if (stub) return { id: key, shape: "dot", size: 0.01, borderWidth: 0, color: theme.line };
  const unparsed = node.unparsed && node.value === null;
  const ring = scene.ring?.(node);
  const shape = unparsed ? "triangle" : (SHAPES[node.status] ?? "dot");
  const size = mostVisits ? radius * (0.6 + 1.2 * Math.sqrt(node.visits / mostVisits)) : radius;
  return {
    id: key,
    shape,
    size: Math.round(size * (SIZES[shape] ?? 1) * 2) / 2,
    borderWidth: ring ? 4 : unparsed ? 1.8 : 1,
    opacity: isFaded(node) ? (scene.paint || ring ? 0.6 : 0.3) : 1,
    color: {
      background: fillOf(node, scene),
      border: ring ?? (unparsed ? theme.ink : theme.muted),
    },
  };
}

/**
 * @param {Item} item an item that has a parent
 * @param {Scene} scene
 * @param {Set<number>} lit
 * @param {Set<number>} picked
 */
export function edgeMark({ key, node, stub, parent }, { theme, timeline }, lit, picked) {
  const onPath = !stub && lit.has(node.id);
  const onPicked = !stub && picked.has(node.id);
  const made = !stub && timeline.made.has(node.id);
  const nests = !stub && node.nestedRoot === node.id;
  const plain = nests ? theme.source : theme.line;
  return {
    id: key,
    from: parent?.key,
    to: key,
    width: made ? 5 : onPath ? 3 : onPicked ? 2 : 1,
    dashes: nests ? SOURCE_DASHES : stub || node.status === "rollout" ? [3, 4] : false,
    color: {
      color: made ? theme.ink : onPath ? theme.path : onPicked ? theme.accent : plain,
      opacity: isFaded(node) && !onPath && !onPicked ? 0.45 : 1,
    },
  };
}

/**
 * An arrow from each of a node's other sources, or from the stub into which that is folded.
 * @param {Item} item
 * @param {Scene} scene
 * @param {(key: string) => boolean} isDrawn
 */
export function sourceMarks({ key, node, stub }, { theme, timeline }, isDrawn) {
  return (stub ? [] : timeline.otherSources(node)).flatMap((source) => {
    const nearest = timeline.path(source).findLast(({ id }) => isDrawn(String(id)));
    const from = nearest === source ? String(source.id) : `below ${nearest?.id}`;
    if (!isDrawn(from)) return [];
    return {
      id: `${key} from ${source.id}`,
      from,
      to: key,
      width: 1.5,
      dashes: SOURCE_DASHES,
      arrows: { to: { enabled: true, scaleFactor: 0.45 } },
      color: { color: theme.source, opacity: isFaded(node) ? 0.3 : 1 },
    };
  });
}
