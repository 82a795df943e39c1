/** Under the tree in the open modes: the claims, who ranked whom, and every answer. */

import { html, nothing } from "lit-html";
import { MODES } from "../lib/modes.js";
import { answerCards } from "./answers.js";
import { claimsGrid } from "./claims.js";
import { seatButton } from "./seat.js";
import { nameOf } from "./state.js";

/** @import { Review, RunRecord } from "../types.js" */

/** @param {RunRecord} record */
export function deliberationView(record) {
  const shownAbove = record.seats.length === 1 && !MODES[record.mode].chairs_one;
  return html`<div class="stack deliberation">
    ${claimsGrid(record)}${rankingTable(record)}${shownAbove ? nothing : answerCards(record)}
  </div>`;
}

/** @param {RunRecord} record */
export function rankingTable({ ranking, reviews, chair_ranking: seen, seats }) {
  if (!ranking.length) return nothing;
  const scoreSeen = (/** @type {string} */ seat) =>
    seen?.find((ranked) => ranked.seat === seat)?.score.toFixed(2) ?? "–";
  return html`<section class="card stack ranking">
    <h2>Who ranked whom</h2>
    <p class="muted small">Each seat ranked the others blind. A score is the share of its rivals that an answer beat.${seen ? " Some reviews came after the chair had begun, so it saw an earlier ranking." : ""}</p>
    <div class="scrolls" tabindex="0" role="region" aria-label="Ranking"><table>
      <thead><tr><th>Place</th><th>Answer</th><th>Score</th>${seen ? html`<th>The chair saw</th>` : nothing}
        ${reviews.map(({ seat, late }) => html`<th class="centred">by ${nameOf(seat)}${late ? html`<br><span class="tag" data-tone="mixed">late</span>` : nothing}</th>`)}
      </tr></thead>
      <tbody>${ranking.map(
        ({ seat, score }) => html`<tr>
        <td class="unwrapped">${seats.find(({ id }) => id === seat)?.place}</td>
        <th scope="row">${seatButton(seat)}</th>
        <td class="unwrapped"><span class="meter"><span .style=${`width: ${score * 100}%`}></span></span> ${score.toFixed(2)}</td>
        ${seen ? html`<td>${scoreSeen(seat)}</td>` : nothing}
        ${reviews.map((review) => html`<td class="centred">${placeIn(review, seat)}</td>`)}
      </tr>`,
      )}</tbody>
    </table></div>
  </section>`;
}

/** @param {Review} review @param {string} seat */
function placeIn({ tiers, shown, status }, seat) {
  const tier = tiers.findIndex((each) => each.includes(seat));
  if (!shown.includes(seat)) return html`<span class="muted small">own</span>`;
  if (tier < 0)
    return html`<span class="muted small">${{ running: "…", waiting: "…", done: "–" }[String(status)] ?? status}</span>`;
  return html`<span class="place ${tier ? "" : "first"}">${tiers[tier].length > 1 ? "=" : ""}${tiers.slice(0, tier).flat().length + 1}</span>`;
}
