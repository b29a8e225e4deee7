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

/** @type {(pen: CanvasRenderingContext2D, text: string, font: string) => number} */
export const pillWidth = (pen, text, font) => widthOf(pen, text, `500 11px ${font}`) + 10;

/**
 * Small text on a rounded ground.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {Point} at the middle of its left end
 * @param {{ fill: string, ink: string, font: string }} look
 */
export function pill(pen, text, { x, y }, { fill, ink, font }) {
  const box = { left: x, top: y - HEIGHT / 2, width: pillWidth(pen, text, font), height: HEIGHT };
  pen.beginPath();
  pen.roundRect(box.left, box.top, box.width, HEIGHT, HEIGHT / 2);
  Object.assign(pen, { fillStyle: fill }).fill();
  Object.assign(pen, { fillStyle: ink, font: `500 11px ${font}` });
  pen.fillText(text, x + 5, y + 0.5);
  return box;
}
