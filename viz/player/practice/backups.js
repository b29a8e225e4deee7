// Questions about backpropagation.

import { label } from "../core/format.js";

/** @type {Record<Backup["rule"], (backup: Omit<Backup, "rule">) => number>} */
const BACKUPS = {
  mean: ({ before, reward, visits }) => before + (reward - before) / visits,
  max: ({ before, reward }) => Math.max(before, reward),
};

/**
 * The nodes of a backpropagation that already had a Q. A row starts with the node's reward.
 * @type {(timeline: Timeline, step: number, display: Display) => Omit<Backup, "rule">[]}
 */
export function backupsAt({ steps, nodes }, step, display) {
  const { change, why } = steps[step];
  if (change.phase !== "backup") return [];
  return (why.rows ?? []).flatMap(([id, , [reward]]) => {
    const [node, patch] = [nodes[id ?? -1], change.patches?.find((each) => each.id === id)];
    const [before, after] = [node?.value, patch?.value ?? node?.value];
    if (!node?.visits || typeof reward !== "number" || before === null || after === null) return [];
    if (!Number.isFinite(before)) return [];
    const about = { node: node.id, label: label(node, display), visits: node.visits + 1 };
    return { kind: /** @type {const} */ ("backup"), step, before, reward, after, ...about };
  });
}

/** @type {(backups: Omit<Backup, "rule">[], excused: number) => Backup[]} */
export function byOneBackup(backups, excused) {
  for (const rule of /** @type {const} */ (["mean", "max"])) {
    const fitting = backups.filter((each) => Math.abs(BACKUPS[rule](each) - each.after) < 1e-6);
    if (fitting.length < backups.length - excused) continue;
    // One question for a step: its deepest node whose Q changes, if any does.
    const changing = fitting.filter(({ before, after }) => before !== after);
    const ofStep = new Map([...fitting, ...changing].map((each) => [each.step, each]));
    return [...ofStep.values()].map((each) => ({ ...each, rule }));
  }
  return [];
}
