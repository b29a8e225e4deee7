// Makes the text area labelled "Code" behave like a code editor: line numbers, and the usual keys.

const INDENT = "    ";
const LINE = 18;
const NUMBERED_LINES = 500;

export default function () {
  if (document.getElementById("code-gutter")) return;
  const numbers = Array.from(
    { length: NUMBERED_LINES },
    (_, i) => `<text x='28' y='${LINE * (i + 1) + 2}'>${i + 1}</text>`,
  );
  const look = "font-family='monospace' font-size='11' text-anchor='end' fill='%238892a6'";
  const size = `width='32' height='${LINE * (NUMBERED_LINES + 1)}'`;
  const svg = `<svg xmlns='http://www.w3.org/2000/svg' ${size} ${look}>${numbers.join("")}</svg>`;
  const textContent = `.st-key-editor textarea { background: url("data:image/svg+xml,${svg}") no-repeat local; }`;
  document.head.append(
    Object.assign(document.createElement("style"), { id: "code-gutter", textContent }),
  );
  let escaped = false;
  document.addEventListener("keydown", (event) => {
    const box = /** @type {HTMLTextAreaElement} */ (event.target);
    if (box.ariaLabel !== "Code" || event.key === "Shift") return;
    box.spellcheck = false;
    const leaving = escaped;
    escaped = event.key === "Escape";
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) score();
    else if (event.key === "Enter") newLine(box);
    else if (event.key === "Tab" && !leaving) shift(box, event.shiftKey);
    else return;
    event.preventDefault();
  });
}

/** Streamlit has sent the text by then: the same keys commit it. */
function score() {
  const button = /** @type {HTMLElement | null} */ (document.querySelector(".st-key-score button"));
  setTimeout(() => button?.click(), 50);
}

/** @param {string} text typed as a person would, so that it can be undone */
function type(text) {
  document.execCommand(text ? "insertText" : "delete", false, text);
}

/** @param {HTMLTextAreaElement} box */
function newLine(box) {
  const line = box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";
  type(`\n${line.match(/^ */)}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
}

/**
 * @param {HTMLTextAreaElement} box
 * @param {boolean} back
 */
function shift(box, back) {
  const { value, selectionStart, selectionEnd } = box;
  if (!back && selectionStart === selectionEnd) return type(INDENT);
  const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const lines = value.slice(start, selectionEnd);
  const shifted = back ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (shifted === lines) return;
  box.selectionStart = start;
  type(shifted);
  if (selectionStart < selectionEnd) box.selectionStart = start;
}
