/** The draft itself, with each sentence marked. The page and the report both draw it. */
import { html, nothing } from "lit-html";
import { sign } from "../lib/legend.js";

/** @import { CheckResult } from "../types.js" */
/** @typedef {CheckResult["sentences"][0]["mark"]} Mark */
/** @typedef {{before: string, words: string, place: number}} Piece */

/** Each mark's tone and name, the gravest first. @type {Record<Mark, [string, string]>} */
export const MARKS = {
  wrong: ["bad", "Wrong"],
  disputed: ["SPLIT", "Disputed"],
  partly: ["mixed", "Partly true"],
  unchecked: ["failed", "Unchecked"],
  waiting: ["waiting", "Waiting"],
  holds: ["good", "Holds"],
  "no claim": ["idle", "No claim"],
};
/** By the user, and not checked again. */
export const CORRECTED = ["done", "Corrected"];
const DOUBTFUL = Object.keys(MARKS).slice(0, 4);

/** @type {{text: string, paragraphs: Piece[][], words: string[], after: string} | undefined} */
let cut;

/** @param {Mark} mark */
export function isDoubtful(mark) {
  return DOUBTFUL.includes(mark);
}

/** Spans count code points, and JavaScript's strings do not. @param {CheckResult} check */
function pieces({ text, sentences }) {
  if (cut?.text === text) return cut;
  const points = [...text];
  const slice = (/** @type {number} */ start, end = points.length) =>
    points.slice(start, end).join("");
  /** @type {Piece[][]} */
  const paragraphs = [];
  for (const [place, { start, end }] of sentences.entries()) {
    const gap = slice(sentences[place - 1]?.end ?? 0, start).replaceAll(/\r\n?/g, "\n");
    const breaks = gap.includes("\n");
    if (!place || breaks) paragraphs.push([]);
    paragraphs
      .at(-1)
      ?.push({ before: place ? gap.replace("\n", "") : gap, words: slice(start, end), place });
  }
  const words = paragraphs.flat().map((piece) => piece.words);
  cut = { text, paragraphs, words, after: slice(sentences.at(-1)?.end ?? 0).trimEnd() };
  return cut;
}

/** @param {CheckResult} check @param {number} place */
export function wordsAt(check, place) {
  return pieces(check).words[place];
}

/** Only one sentence takes the Tab key, or a long draft would be a thousand stops.
 * @param {CheckResult} check @param {number | null} selected @param {(place: number) => void} select */
export function markedDraft(check, selected, select) {
  const { paragraphs, after } = pieces(check);
  const pick = (/** @type {Event} */ event) => {
    const place = /** @type {HTMLElement} */ (event.target)
      .closest("[data-place]")
      ?.getAttribute("data-place");
    const isPress = !(event instanceof KeyboardEvent) || ["Enter", " "].includes(event.key);
    if (!place || !isPress) return;
    event.preventDefault();
    select(Number(place));
  };
  const sentence = (/** @type {Piece} */ { before, words, place }) => {
    const { mark, replacement } = check.sentences[place];
    const [tone, name] = replacement === null ? MARKS[mark] : CORRECTED;
    const shown =
      replacement === null ? words : html`<del>${words}</del> <ins>${replacement}</ins>`;
    return html`${before}<span class="sentence" role="button" tabindex=${place === (selected ?? 0) ? 0 : -1} data-place=${place} data-mark=${mark} data-tone=${tone} aria-pressed=${place === selected} aria-description=${name}>${shown}${mark === "no claim" || mark === "waiting" ? nothing : html`<span class="unwrapped mark">${sign(tone)}</span>`}</span>`;
  };
  return html`<div class="draft" @click=${pick} @keydown=${pick}>${paragraphs.map((each) => html`<p dir="auto">${each.map(sentence)}</p>`)}${after ? html`<p>${after}</p>` : nothing}</div>`;
}

/** How many claims have each mark, as a bar and in words. @param {CheckResult} check */
export function tally({ counts }) {
  const present = Object.entries(MARKS).flatMap(([mark, [tone, name]]) => {
    const count = counts[/** @type {Mark} */ (mark)];
    return count ? [{ tone, name, count }] : [];
  });
  if (!present.length) return nothing;
  return html`<div class="tally" aria-hidden="true">${present.map(({ tone, count }) => html`<span data-tone=${tone} .style=${`flex: ${count} 1 0`}></span>`)}</div>
    <ul class="plain row small">${present.map(({ tone, name, count }) => html`<li class="unwrapped">${sign(tone)} ${name} <strong>${count}</strong></li>`)}</ul>`;
}
