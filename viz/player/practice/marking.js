// Words a question, and says whether an answer is right and why.

import { allTie, areBest, compare, figure } from "./orders.js";

// An answer may be rounded to two decimals.
const TOLERANCE = 0.00501;
const NUMBER = /^([-+]?(?:\d+\.?\d*|\.\d+))(?:\/(\d+\.?\d*))?$/;

/**
 * Of a cut, the student picks the side that has fewer nodes.
 * @param {Choice} question
 */
export function picksPruned({ kind, options, taken }) {
  return kind === "prune" && options.length <= 2 * taken.length;
}

/** @param {Choice} question */
export function picksWanted(question) {
  const { options, taken } = question;
  return picksPruned(question) ? options.length - taken.length : taken.length;
}

/**
 * Whether it takes thought: not if all its choices tie, or if a reward only repeats the Q.
 * @param {Question} question
 */
export function takesThought(question) {
  if (question.kind === "backup") return question.before !== question.reward;
  return !allTie(question.options);
}

/**
 * @param {Question} question
 * @returns {{ asks: string, hint: string }}
 */
export function wordsOf(question) {
  if (question.kind === "backup") {
    const { label, before, visits, reward, rule } = question;
    const earlier = `${visits - 1} visit${visits > 2 ? "s" : ""}`;
    return {
      asks: `“${label}” has Q = ${figure(before)} after ${earlier}. A reward of ${figure(reward)} comes back. What is its new Q?`,
      hint: `Q is the ${rule === "mean" ? "mean" : "largest"} of a node's rewards.`,
    };
  }
  return { ...usualWords(question), ...question.words };
}

/** @param {Choice} question */
function usualWords(question) {
  const { kind, best, options, taken } = question;
  if (kind === "expand")
    return { asks: "Which node is expanded next?", hint: `It is the open node with ${best}.` };
  if (kind === "descend")
    return { asks: "Which child is selected next?", hint: `It is the child with ${best}.` };
  const wanted = picksWanted(question);
  const side = picksPruned(question) ? "Which are pruned?" : "Which are kept?";
  return {
    asks: `The search keeps ${taken.length} of these ${options.length} nodes. ${side} Choose ${wanted}.`,
    hint: `It keeps ${taken.length > 1 ? "those" : "the one"} with ${best}.`,
  };
}

/**
 * @param {Choice} question
 * @param {number[]} picked
 * @returns {Verdict}
 */
export function markChoice(question, picked) {
  const { kind, options, taken, best } = question;
  const others = options.flatMap(({ id }) => (picked.includes(id) ? [] : id));
  const kept = picksPruned(question) ? others : picked;
  if (question.words) return { right: areBest(options, kept), why: question.words.why };
  const ranked = options.toSorted((a, b) => compare(b.merit, a.merit));
  const worst = /** @type {Contender} */ (ranked.findLast(({ id }) => kept.includes(id)));
  const left = ranked.filter(({ id }) => !kept.includes(id));
  const rival = left.find(({ id }) => taken.includes(id)) ?? left[0];
  const told = (/** @type {Contender} */ { label, has }) => `“${label}” has ${has}`;
  if (!areBest(options, kept)) {
    const wrong = kind === "prune" ? "kept" : "chose";
    const better = compare(rival.merit, left[0].merit) ? left[0] : rival;
    const why = `${told(worst)}, and you ${wrong} it. But ${told(better)}, and the search goes by ${best}.`;
    return { right: false, why };
  }
  if (taken.includes(rival.id)) {
    const [you, run] = kind === "prune" ? ["kept", "kept"] : ["chose", "selected"];
    const why = `${told(worst)}, and you ${you} it. The run ${run} “${rival.label}”, but the two tie, so your choice counts.`;
    return { right: true, why };
  }
  const last = kind === "prune" && kept.length > 1 ? "The last one kept: " : "";
  const next = compare(worst.merit, rival.merit) ? "Next in line" : "A tie would count too";
  return { right: true, why: `${last}${told(worst)}. ${next}: ${told(rival)}.` };
}

/**
 * A decimal, with a point or a comma, or a fraction. Otherwise null.
 * @param {string} text
 */
export function readNumber(text) {
  const [, top, bottom = "1"] =
    NUMBER.exec(text.replaceAll(/\s/g, "").replace("−", "-").replace(",", ".")) ?? [];
  const value = Number(top) / Number(bottom);
  return Number.isFinite(value) ? value : null;
}

/**
 * @param {Backup} question
 * @param {number} answer
 * @returns {Verdict}
 */
export function markBackup({ rule, before, reward, visits, after }, answer) {
  const [old, got] = [figure(before), figure(reward)];
  const sum =
    rule === "mean" ? `(${visits - 1} × ${old} + ${got}) / ${visits}` : `max(${old}, ${got})`;
  // The figures in the question are rounded too, to four digits.
  const slack = TOLERANCE + 5e-4 * Math.max(Math.abs(before), Math.abs(reward));
  return { right: Math.abs(answer - after) <= slack, why: `Q = ${sum} = ${figure(after)}.` };
}
