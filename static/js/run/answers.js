/** The answers side by side, each with its live state. */
import { html, nothing } from "lit-html";
import { dollars, duration, percent, shortName } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { markdown } from "../lib/markdown.js";
import { notice, redraw } from "../lib/view.js";
import { seatTone } from "../tree/picture.js";
import { quoteView } from "./seat.js";
import { act, run, wordsOf } from "./state.js";

/** @import { RunRecord, SeatRecord } from "../types.js" */

const MOST_LIVE_MARKDOWN = 8; // more seats than this stream as plain text

/** @param {RunRecord} record */
export function answerCards(record) {
  return html`<div class="answers">${record.seats.map((seat) => card(record, seat))}</div>`;
}

/** @param {SeatRecord} seat */
export function answerText(seat) {
  const { text, thinking } = wordsOf(seat, seat.id);
  const unknowns = seat.unknowns?.length
    ? html`<p class="muted small">It would want to know: ${seat.unknowns.join("; ")}.</p>`
    : nothing;
  if (seat.status !== "running" || (text && (run.record?.seats.length ?? 0) <= MOST_LIVE_MARKDOWN))
    return html`${markdown(
      text
        .split("\n")
        .slice(0, -seat.envelope_lines || undefined)
        .join("\n"),
    )}${unknowns}`;
  return html`<div class="prose raw ${text ? "" : "muted"}" dir="auto">${text || thinking.slice(-300)}</div>`;
}

/** @param {SeatRecord} seat */
export function misquotes({ quotes }) {
  return quotes.filter(({ found }) => !found).map(quoteView);
}

/** Scrolls to a seat's answer, and marks a passage in it. @param {string} seat @param {string} passage */
export function cite(seat, passage) {
  run.cited = { seat, passage };
  redraw();
  requestAnimationFrame(() => {
    const shown = /** @type {HTMLElement | null} */ (
      document.querySelector(".answer.cited .words")
    );
    const range = shown && locate(shown, passage);
    CSS.highlights?.clear();
    if (range) CSS.highlights?.set("cited", new Highlight(range));
    shown?.focus({ preventScroll: true });
    (range?.startContainer.parentElement ?? shown)?.scrollIntoView({ block: "center" });
  });
}

/** @param {RunRecord} record @param {SeatRecord} seat */
function card(record, seat) {
  const call = record.calls.findLast((each) => each.seat === seat.id && each.stage === seat.stage);
  const facts = [
    seat.title && shortName(seat.model),
    seat.stage === "revise" && "revised",
    call?.started_at && call.finished_at && duration(call.finished_at - call.started_at),
    seat.cost_usd && `${seat.cost_estimated ? "about " : ""}${dollars(seat.cost_usd)}`,
    record.unpriced.includes(seat.id) && "outside the budget",
  ];
  const sure = seat.confidence !== null && `${percent(seat.confidence)} sure`;
  const cited = run.cited?.seat === seat.id ? run.cited.passage : "";
  const pickable = record.offers.includes("pick") && seat.status === "done";
  const chosen = record.judgement?.seat === seat.id;
  return html`<article class="card stack answer ${cited ? "cited" : ""} ${chosen ? "chosen" : ""}" data-tone=${seatTone(seat)} aria-label=${seat.name}>
    <div class="stack tight">
      <h2>${sign(seatTone(seat))} ${seat.name}</h2>
      <p class="muted small"><span class="tag">${chosen ? "Chosen" : seat.standing}</span> ${[...(record.veiled ? [] : facts), sure].filter(Boolean).join(" · ")}</p>
    </div>
    ${notice(seat.error?.message, "bad")}
    ${seat.notes.length ? html`<p class="muted small">${seat.notes.join(" ")}</p>` : nothing}
    ${seat.late ? html`<p class="notice">It came too late to be ranked or weighed.</p>` : nothing}
    ${cited ? html`<p class="notice info" dir="auto">“${cited}”</p>` : nothing}
    ${misquotes(seat)}
    <div class="words" tabindex="0">${answerText(seat)}</div>
    ${pickable ? html`<button type="button" class="primary" @click=${() => act("pick", { seat: seat.id })}>Pick ${seat.name}</button>` : nothing}
  </article>`;
}

/** By letters and digits alone, as Markdown's marks are gone from the page.
 * @param {HTMLElement} element @param {string} passage */
function locate(element, passage) {
  const letter = /[\p{L}\p{N}]/gu;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {[Node, number][]} */
  const places = [];
  let letters = "";
  while (walker.nextNode()) {
    for (const found of (walker.currentNode.textContent ?? "").matchAll(letter)) {
      for (let unit = 0; unit < found[0].length; unit++)
        places.push([walker.currentNode, found.index + unit]);
      letters += found[0];
    }
  }
  const wanted = passage.match(letter)?.join("") ?? "";
  const start = wanted ? letters.indexOf(wanted) : -1;
  if (start < 0) return null;
  const [lastNode, last] = places[start + wanted.length - 1];
  const range = new Range();
  range.setStart(...places[start]);
  range.setEnd(lastNode, last + 1);
  return range;
}
