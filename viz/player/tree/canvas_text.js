// Measures and writes text on a canvas.

export const HEIGHT = 13;
const MAX_CHARACTERS = 24;
const MAX_WIDTHS = 5000;

/** @type {Map<string, number>} setting a font on the pen is slow, and so is measuring */
const widths = new Map();
document.fonts.addEventListener("loadingdone", () => widths.clear());

/** @type {(pen: CanvasRenderingContext2D, text: string, face: string) => number} */
export const widthOf = (pen, text, face) => {
  const key = `${face} ${text}`;
  if (!widths.has(key)) {
    if (widths.size > MAX_WIDTHS) widths.clear();
    pen.font = face;
    widths.set(key, pen.measureText(text).width);
  }
  return widths.get(key) ?? 0;
};

/** @type {(pen: CanvasRenderingContext2D, text: string, face: string, room: number) => string} */
export const shortened = (pen, text, face, room) => {
  const share = Math.min(1, room / widthOf(pen, text, face));
  const fitting = Math.min(MAX_CHARACTERS, Math.floor(text.length * share));
  return text.length > fitting ? `${text.slice(0, fitting - 1)}…` : text;
};

/** @type {(pen: CanvasRenderingContext2D, text: string, x: number, top: number, ink: string, halo: string) => void} */
export const write = (pen, text, x, top, ink, halo) => {
  Object.assign(pen, { strokeStyle: halo, lineWidth: 4, fillStyle: ink });
  pen.strokeText(text, x, top + HEIGHT / 2 + 0.5);
  pen.fillText(text, x, top + HEIGHT / 2 + 0.5);
};

/** @typedef {{ family: string, size: number }} Font */

const faceOf = (/** @type {Font} */ { family, size }) => `500 ${size}px ${family}`;

/** @type {(pen: CanvasRenderingContext2D, text: string, font: Font) => number} */
export const pillWidth = (pen, text, font) => widthOf(pen, text, faceOf(font)) + 10;

/**
 * Small text on a rounded ground.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {Point} at the middle of its left end
 * @param {{ fill: string, ink: string, font: Font }} look
 */
export function pill(pen, text, { x, y }, { fill, ink, font }) {
  const height = font.size + 2;
  const box = { left: x, top: y - height / 2, width: pillWidth(pen, text, font), height };
  pen.beginPath();
  pen.roundRect(box.left, box.top, box.width, height, height / 2);
  Object.assign(pen, { fillStyle: fill }).fill();
  Object.assign(pen, { fillStyle: ink, font: faceOf(font) });
  pen.fillText(text, x + 5, y + 0.5);
  return box;
}
