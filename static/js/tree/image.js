/** The tree as a file that stands alone: styles written in, under its question. */
import "d3";
import { widthOf, wrapped } from "./text.js";

const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
];
const MARGIN = 24;
// A file can't load the page's font, so its heading is measured in one that every viewer has.
const FAMILY = "Arial, Helvetica, sans-serif";
const LINE_HEIGHT = 1.4;
const MOST_LINES = 300; // any more, and a browser may refuse to draw the PNG
const CUT = "… The rest of the question is in the Markdown export.";

/** @param {SVGSVGElement} tree @param {string} question @param {string} caption */
export function asSvg(tree, question, caption) {
  for (const animation of tree.getAnimations({ subtree: true })) {
    if (animation instanceof CSSTransition) animation.finish();
  }
  const copy = /** @type {SVGSVGElement} */ (tree.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  for (const [index, original] of tree.querySelectorAll("*").entries()) {
    const style = getComputedStyle(original);
    for (const name of STYLES)
      copies[index].setAttribute(name, plainColour(style.getPropertyValue(name)));
  }
  const page = getComputedStyle(/** @type {Element} */ (tree.closest(".card")));
  const lines = headingLines(question, caption, tree.clientWidth);
  const heading = d3.sum(lines, ({ size }) => size * LINE_HEIGHT) + MARGIN / 2;
  const [width, height] = [
    tree.clientWidth + 2 * MARGIN,
    Math.ceil(tree.clientHeight + 2 * MARGIN + heading),
  ];
  const box = { x: -MARGIN, y: -MARGIN - heading, width, height };
  const svg = d3
    .select(copy)
    .attr("viewBox", Object.values(box).join(" "))
    .attr("width", width)
    .attr("height", height);
  svg.selectAll(".hit, .halo, .spark").remove();
  const backdrop = svg.insert("rect", ":first-child").attr("fill", page.backgroundColor);
  for (const [name, value] of Object.entries(box)) backdrop.attr(name, value);
  const drops = d3.cumsum(lines, ({ size }) => size * LINE_HEIGHT);
  svg
    .append("g")
    .attr("class", "heading")
    .attr("fill", page.color)
    .attr("font-family", FAMILY)
    .selectAll("text")
    .data(lines)
    .join("text")
    .attr("y", (_line, index) => drops[index] - heading - 6)
    .attr("font-size", ({ size }) => size)
    .attr("font-weight", ({ weight }) => weight)
    .attr("unicode-bidi", "plaintext")
    .text(({ line }) => `${line}\n`);
  // XML can't hold control characters at all.
  const xml = new XMLSerializer().serializeToString(copy).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
  return new Blob([xml], { type: "image/svg+xml" });
}

/** @param {string} question @param {string} caption @param {number} room */
function headingLines(question, caption, room) {
  const set = (/** @type {string} */ text, /** @type {number} */ size, weight = 400) =>
    wrapped(text, room, (line) => widthOf(line, size, FAMILY, weight))
      .take(MOST_LINES + 1)
      .map((line) => ({ line, size, weight }))
      .toArray();
  const asked = question.length > 160 ? set(question, 14) : set(question, 17, 700);
  return [
    ...asked.slice(0, MOST_LINES),
    ...(asked.length > MOST_LINES ? set(CUT, 13, 700) : []),
    ...(caption ? set(`\n${caption}`, 13, 700) : []),
  ];
}

/** @param {Blob} svg */
export async function asPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * 2, image.height * 2);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

/** Mixed colours compute to color(srgb …), which most SVG editors can't read. @param {string} value */
function plainColour(value) {
  const [, ...channels] = value.match(/^color\(srgb ([\d.]+) ([\d.]+) ([\d.]+)/) ?? [];
  return channels.length
    ? `rgb(${channels.map((channel) => Math.round(255 * Number(channel)))})`
    : value;
}
