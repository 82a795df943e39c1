/** Measures SVG text, which has no ellipsis of its own. */
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

const GRAPHEMES = new Intl.Segmenter();
let rulerFont = "";

/** @param {string} text @param {number} size */
export function widthOf(text, size, family = "Inter, system-ui, sans-serif", weight = 560) {
  const font = `${weight} ${size}px ${family}`;
  if (font !== rulerFont) ruler.font = font;
  rulerFont = font;
  return ruler.measureText(text).width;
}

/** @param {string} text @param {number} room @param {number} size */
export function fit(text, room, size) {
  let letters = [...text.slice(0, 120)];
  let shown = text.length > 120 ? `${letters.join("")}…` : text;
  for (
    let width = widthOf(shown, size);
    width > room && letters.length;
    width = widthOf(shown, size)
  ) {
    letters = letters.slice(
      0,
      Math.min(letters.length - 1, Math.floor((letters.length * room) / width)),
    );
    shown = `${letters.join("").trimEnd()}…`;
  }
  return shown;
}

/** Breaks a text into lines: between words, or within one that is longer than a line.
 * @param {string} text @param {number} room @param {(line: string) => number} measure */
export function* wrapped(text, room, measure) {
  for (const paragraph of text.split("\n")) {
    let line = "";
    for (const [word] of paragraph.matchAll(/\s*\S{1,200}/gu)) {
      const pieces =
        measure(word) > room ? [...GRAPHEMES.segment(word)].map(({ segment }) => segment) : [word];
      for (const piece of pieces) {
        const isFull = line && measure(line + piece) > room;
        if (isFull) yield line;
        line = isFull ? piece.trimStart() : line + piece;
      }
    }
    yield line;
  }
}
