/** Above the tree: the question, what came with it, and the control that steps through the rounds. */
import { html, nothing } from "lit-html";
import { materialView } from "../lib/documents.js";
import { shortened } from "../lib/format.js";
import { sign, toneOf } from "../lib/legend.js";
import { redraw } from "../lib/view.js";
import { cancel, open, run, shownRound } from "./state.js";

/** @import { RunRecord } from "../types.js" */

const HEADLINE_CHARACTERS = 160;
const UNFOLDED_CHARACTERS = 1000;
const UNFOLDED_LINES = 12;

/** @param {RunRecord} record */
export function runHeading(record) {
  const stop = run.replaying
    ? html`<button type="button" @click=${() => open(run.id)}>Skip the replay</button>`
    : html`<button type="button" @click=${cancel}>Stop</button>`;
  return html`<header class="stack tight">
    <div class="row apart unbroken top">
      ${questionView(record.question)}
      ${record.status === "running" ? stop : nothing}
    </div>
    ${materialView(record)}
    ${record.rounds.length > 1 ? stepper(record) : nothing}
  </header>`;
}

/** A question is shown whole, unless it is so long that it would push the tree away. @param {string} question */
function questionView(question) {
  const start = shortened(question, UNFOLDED_CHARACTERS).split("\n", UNFOLDED_LINES).join("\n");
  const whole = run.showsWholeQuestion;
  const fold = () => {
    run.showsWholeQuestion = !whole;
    redraw();
  };
  const folder = html`<button type="button" class="link muted" aria-expanded=${whole} @click=${fold}>${whole ? "Show less" : "Show the whole question"}</button>`;
  return html`<div class="grow">
    <h1 class="asked ${question.length > HEADLINE_CHARACTERS ? "long" : ""}" dir="auto">${whole ? question : start}</h1>
    ${start === question ? nothing : html`<p class="small">${folder}</p>`}
  </div>`;
}

/** @param {RunRecord} record */
function stepper(record) {
  const show = (/** @type {number} */ round) => {
    run.round = round;
    redraw();
  };
  return html`<div><div class="segments" role="group" aria-label="Rounds">
    ${record.rounds.map(
      (
        round,
      ) => html`<button type="button" aria-pressed=${round === shownRound(record)} @click=${() => show(round.round)}>
        ${sign(toneOf(round.tone, round.split, "waiting"))} Round ${round.round}
      </button>`,
    )}
  </div></div>`;
}
