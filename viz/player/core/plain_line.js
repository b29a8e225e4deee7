// The start of a paragraph as one line without LaTeX's marks, for a canvas or a tool tip.

const [MAX_READ, MAX_SHOWN] = [240, 80];
const SYMBOLS = new Map(
  Object.entries({
    ...{ cdot: "·", times: "×", div: "÷", pm: "±", sqrt: "√", infty: "∞", circ: "°", sum: "∑" },
    ...{ le: "≤", leq: "≤", ge: "≥", geq: "≥", ne: "≠", neq: "≠", approx: "≈", to: "→" },
    ...{ pi: "π", theta: "θ", alpha: "α", beta: "β", dots: "…", ldots: "…", cdots: "…" },
  }),
);
const LAYOUT =
  /\\(?:left|right|boxed|text\w*|math\w+|displaystyle|q?quad)\b|\\(?:begin|end)\{.*?\}/g;
// Prices keep their dollar signs.
const IN_DOLLARS = /(?<!\\)\$( [^$]+ |[^$]*[^$\s])\$(?!\d)/g;

const grouped = (/** @type {string} */ part) => (/^\\?[\w.]+$/.test(part) ? part : `(${part})`);

/** @param {string} text */
export function plainLine(text) {
  const line = text
    .slice(0, MAX_READ)
    .replaceAll(/^#+ |\*\*(?!\d)|```\w*|\$\$|\\[()[\]]/g, "")
    .replaceAll(IN_DOLLARS, "$1")
    .replaceAll(/(?<!\\)\$(?!\d)/g, "")
    .replaceAll(LAYOUT, "")
    .replaceAll(/\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}/g, (_, a, b) => `${grouped(a)}/${grouped(b)}`)
    .replaceAll(/(\\sqrt|[_^])\{([^{}]*)\}/g, (_, mark, part) => `${mark}{${grouped(part)}}`)
    .replaceAll(/\\([A-Za-z]+)/g, (_, name) => SYMBOLS.get(name) ?? name)
    .replaceAll("}{", " ")
    .replaceAll(/\\[,;!]|[\\{}]|\^(?=\{?°)/g, "")
    .replaceAll(/\s+/g, " ")
    .replaceAll(/(?<=\() | (?=\))/g, "")
    .trim();
  return line.length > MAX_SHOWN ? `${line.slice(0, MAX_SHOWN - 1)}…` : line || text.slice(0, 9);
}
