/** The report of a check: the marked draft, and then each claim, the gravest first. */
import { html, nothing } from "lit-html";
import { claimView } from "../check/claim.js";
import { MARKS, markedDraft, tally, wordsAt } from "../check/draft.js";
import { dollars } from "../lib/format.js";
import { mount, notice } from "../lib/view.js";
import { Tree } from "../tree/draw.js";
import { pictureOf } from "../tree/picture.js";
import { byline, data } from "./frame.js";

/** @import { CheckedClaim, CheckResult, RunRecord } from "../types.js" */

const { check, trees } = /** @type {{check: CheckResult, trees: Record<string, RunRecord>}} */ (
  data
);
const order = Object.keys(MARKS);
const claims = check.claims
  .toSorted((a, b) => order.indexOf(a.mark) - order.indexOf(b.mark))
  .map((claim) => ({ claim, record: trees[claim.run ?? ""] }))
  .map((each) => ({ ...each, tree: each.record && new Tree(() => {}) }));

/** @param {number} place */
function jump(place) {
  document.querySelector(`[data-sentence="${place}"]`)?.scrollIntoView();
}

/** @param {{claim: CheckedClaim, tree?: Tree}} entry */
function entryView({ claim, tree }) {
  const correction = claim.suggestion ?? claim.correction;
  return html`<section class="card stack drawing" data-sentence=${claim.sentence}>
    <p class="muted small" dir="auto">“${wordsAt(check, claim.sentence)}”</p>
    ${claimView(claim)}
    ${correction ? html`<p class="weak-points earned"><strong>Correction</strong> <bdi>${correction}</bdi></p>` : nothing}
    ${tree?.element}
  </section>`;
}

function view() {
  const unread = check.unchecked.filter(({ start }) =>
    check.claims.every((claim) => claim.start !== start),
  );
  const wordsOf = (/** @type {number} */ start) =>
    wordsAt(
      check,
      check.sentences.findIndex((each) => each.start === start),
    );
  return html`<article class="stack">
    <header class="stack tight">${byline(check.created_at, "check")}<h1 class="asked">${check.outcome}</h1></header>
    <section class="card stack">${tally(check)}${notice(check.problem)}${notice(check.warning)}
      <p class="muted small">Cost: ${dollars(check.cost_usd)}.${check.sources.length ? ` Checked against ${check.sources.join(", ")}.` : ""}</p>
    </section>
    <section class="card page">${markedDraft(check, null, jump)}</section>
    ${unread.map(({ start, why }) => notice(`Unchecked: “${wordsOf(start)}” ${why}`))}
    ${claims.length ? html`<h2>Claim by claim</h2>` : nothing}${claims.map(entryView)}
  </article>`;
}

mount(view, () => {
  for (const { record, tree } of claims)
    tree?.draw(pictureOf(record, record.rounds[record.rounds.length - 1], {}), null);
});
