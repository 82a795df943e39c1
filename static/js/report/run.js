/** The report of a run, and of the conversation that led to it. The page's own views draw it. */
import { html, nothing } from "lit-html";
import { materialView } from "../lib/documents.js";
import { counted, dollars } from "../lib/format.js";
import { mount, notice } from "../lib/view.js";
import { checksCard, claimsGrid } from "../run/claims.js";
import { rankingTable } from "../run/deliberation.js";
import { estimatesPlot } from "../run/estimates.js";
import { seatCard, sourceList } from "../run/seat.js";
import { hold } from "../run/state.js";
import { failuresCard, synthesisView } from "../run/synthesis.js";
import { verdictView } from "../run/verdict.js";
import { Tree } from "../tree/draw.js";
import { pictureOf } from "../tree/picture.js";
import { byline, data } from "./frame.js";

/** @import { RunRecord } from "../types.js" */

const turns = /** @type {RunRecord[]} */ (data.records).map((record) => ({
  record,
  round: record.rounds[record.rounds.length - 1],
  tree: new Tree((seat) => document.getElementById(`${record.id} ${seat}`)?.scrollIntoView()),
}));

/** @param {(typeof turns)[0]} turn */
function turnView({ record, round, tree }) {
  hold(record);
  const { status, error, question, form, sources, wording } = record;
  return html`<article class="stack">
    <header class="stack tight">
      ${byline(record.created_at, record.mode)}
      <h1 class="asked ${question.length > 160 ? "long" : ""}" dir="auto">${question}</h1>
    </header>
    <section class="card stack verdict">
      ${notice(status === "finished" ? "" : `This run did not finish. ${error ?? ""}`)}
      ${form ? verdictView(record, round) : synthesisView({ ...record, offers: [] }, round)}
      ${wording?.sentence ? html`<p class="weak-points">Asked the opposite, “${wording.opposite}”: ${wording.sentence}</p>` : nothing}
    </section>
    <section class="card stack drawing">${materialView(record)}${estimatesPlot(round, record.unit)}${tree.element}</section>
    ${sources.length ? html`<section class="card stack"><h2>Sources</h2>${sourceList(sources)}</section>` : nothing}
    ${form ? checksCard(record) : claimsGrid(record)}${rankingTable(record)}${failuresCard(record)}
    <h2>What each seat said</h2>
    ${round.seats.map(({ id }) => html`<div id="${record.id} ${id}">${seatCard(record, round, id)}</div>`)}
  </article>`;
}

function view() {
  const earlier = turns.slice(0, -1);
  const cost = turns.reduce((sum, { record }) => sum + (record.cost_usd ?? 0), 0);
  const heading = html`<h2 class="earlier">The conversation before this <span class="muted small">${counted(turns.length, "turn")} and ${dollars(cost)} in all</span></h2>`;
  return html`${turns.slice(-1).map(turnView)}${earlier.length ? heading : nothing}${earlier.map(turnView)}`;
}

mount(view, () => {
  for (const { record, round, tree } of turns) tree.draw(pictureOf(record, round, {}), null);
});
