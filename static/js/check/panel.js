/** Beside the draft: how the check stands and what to do next, then the selected sentence. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { inputOf, onSubmit } from "../lib/controls.js";
import { counted, dollars, shortened } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { attempt, notice, problemNotice } from "../lib/view.js";
import { Tree } from "../tree/draw.js";
import { pictureOf } from "../tree/picture.js";
import { claimView } from "./claim.js";
import { CORRECTED, isDoubtful, MARKS, tally, wordsAt } from "./draft.js";
import { claimAdder, claimsEditor } from "./listed.js";
import { claimsAt, goTo, select, send, showTree, state, step } from "./state.js";

/** @import { CheckedClaim, CheckResult, Offer } from "../types.js" */

const MOST_LISTED = 200;
const tree = new Tree(() => window.open(`/runs/${state.run}`));
let copied = "";

export function drawTree() {
  const { record } = state;
  if (record) tree.draw(pictureOf(record, record.rounds[record.rounds.length - 1], {}), null);
}

/** @param {CheckResult} check */
export function summaryView(check) {
  const { id, status, outcome, to_vote, to_research, cost_usd, sources } = check;
  const address = `/api/checks/${id}`;
  return html`<section class="card stack summary" aria-label="Summary">
    <div class="row apart unbroken top"><h1 aria-live="polite" tabindex="-1" data-start>${outcome}</h1>
      ${status === "running" ? html`<button type="button" @click=${() => send("POST", "/stop")}>Stop</button>` : nothing}
    </div>
    ${status === "listed" ? html`<p class="muted small">Untick or reword any of them first. To add one, pick its sentence in the draft.</p>` : tally(check)}
    ${notice(check.problem)}${notice(check.warning)}${problemNotice(state.problem)}
    ${to_vote ? paid(check, "start", status === "listed" ? `Vote on ${counted(to_vote.claims, "claim")}` : "Ask what is missing", to_vote) : nothing}
    ${to_research && !to_vote ? html`<details><summary class="small">Still in doubt? The seats can search the web</summary>${paid(check, "research", `Search the web on ${counted(to_research.claims, "doubtful claim")}`, to_research)}</details>` : nothing}
    ${corrections(check)}
    <div class="row apart muted small"><span>Cost${status === "finished" ? "" : " so far"}: ${dollars(cost_usd)}${sources.length ? ` · against ${shortened(sources.join(", "), 120)}` : ""}</span>
      <span role="group" aria-label="Export">${[
        ["Report", "/html", "html"],
        ["CSV", "/csv", "csv"],
        ["JSON", "", "json"],
      ].map(
        ([label, path, kind]) =>
          html`<a class="button quiet" href=${address + path} download="check-${id}.${kind}">${label}</a>`,
      )}</span>
    </div>
  </section>`;
}

/** A higher budget is asked for where the rest would not fit.
 * @param {CheckResult} check @param {string} action @param {string} label @param {Offer} offer */
function paid({ cost_usd, budget_usd }, action, label, offer) {
  const needed = Math.ceil(100 * (cost_usd + 1.2 * (offer.cost_usd ?? 0))) / 100;
  const go = onSubmit((fields) => send("POST", `/${action}`, () => fields));
  return html`<form class="row bottom" @submit=${go}>
    ${needed > budget_usd ? html`<label class="field">Stop at, in dollars<input name="budget_usd" type="number" min="0" step="any" required .value=${String(needed)}></label>` : nothing}
    <button class=${action === "start" ? "primary" : ""}>${label} <span class="price">${offer.sentence}</span></button>
  </form>`;
}

/** @param {CheckResult} check */
function copier({ corrected }) {
  const copy = () =>
    attempt(state, async () => {
      // An edit may be on its way to the server. Safari needs the clipboard claimed before that.
      const text = send().then(() => state.check?.corrected ?? "");
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      copied = await text;
    });
  return html`<button type="button" @click=${copy}>${copied === corrected ? "Copied the corrected text" : "Copy the corrected text"}</button>`;
}

/** @param {CheckResult} check */
function corrections(check) {
  const { id, corrected, sentences } = check;
  if (corrected === null) return nothing;
  const again = () =>
    attempt(state, async () =>
      location.assign(`/checks/${(await api("POST", `checks/${id}/again`)).id}`),
    );
  const accepted = sentences.filter(({ replacement }) => replacement !== null).length;
  // A page that is served over plain HTTP has no clipboard.
  const text = navigator.clipboard
    ? copier(check)
    : html`<textarea readonly aria-label="The corrected text" .value=${corrected}></textarea>`;
  return html`<div class="notice info"><span>${counted(accepted, "correction")} accepted.</span>
    ${text}<button type="button" title="Lists the claims of the changed sentences, with their price" @click=${again}>Check it again</button>
  </div>`;
}

/** @param {CheckResult} check */
export function detailsView(check) {
  if (state.selected !== null) return selectedView(check, state.selected);
  return check.status === "listed" ? listView(check) : doubtsView(check);
}

/** @param {CheckResult} check */
function listView({ claims }) {
  const bySentence = [...Map.groupBy(claims, ({ sentence }) => sentence)];
  const isOpen = (/** @type {CheckedClaim} */ { run }) => !run;
  return html`<section class="card stack tight claims-found" aria-label="Claims">
    ${bySentence.filter(([, own]) => own.some(isOpen)).map(([place, own]) => html`<div class="stack tight">${claimsEditor(place, own)}</div>`)}
  </section>`;
}

/** @param {CheckResult} check */
function doubtsView(check) {
  const order = Object.keys(MARKS);
  const doubts = check.sentences
    .map((sentence, place) => ({ ...sentence, place }))
    .filter(({ mark }) => isDoubtful(mark))
    .sort((a, b) => order.indexOf(a.mark) - order.indexOf(b.mark));
  if (!doubts.length)
    return check.status === "finished" && check.claims.length
      ? html`<p class="card muted small">Nothing is in doubt. Models often share mistakes, so that is no proof. Pick a sentence to read its reasons.</p>`
      : nothing;
  const doubt = (/** @type {typeof doubts[0]} */ { mark, replacement, place }) => {
    const [tone, name] = replacement === null ? MARKS[mark] : CORRECTED;
    return html`<li data-tone=${tone}><button type="button" class="link" @click=${() => goTo(place)}>${sign(tone)} <span class="toned">${name}:</span> <bdi>${shortened(replacement ?? wordsAt(check, place), 140)}</bdi></button></li>`;
  };
  return html`<section class="card stack doubts" aria-label="Doubtful sentences">
    <div class="row apart"><h2>Look at these</h2><span class="muted small keys"><kbd>J</kbd> and <kbd>K</kbd> step through the draft</span></div>
    <ol class="plain stack tight">${doubts.slice(0, MOST_LISTED).map(doubt)}</ol>
    ${doubts.length > MOST_LISTED ? html`<p class="muted small">And ${doubts.length - MOST_LISTED} more, which are marked in the draft.</p>` : nothing}
  </section>`;
}

/** @param {CheckResult} check @param {number} place */
function selectedView(check, place) {
  const [claims, { mark, start }] = [claimsAt(place), check.sentences[place]];
  const why = check.unchecked.find((each) => each.start === start)?.why;
  const isAtRest = check.status !== "running";
  const editor = html`<div class="stack tight">${claimsEditor(place, claims)}${claimAdder(place)}</div>`;
  const isUnvoted = claims.every(({ run }) => !run);
  return html`<section class="card stack selected" aria-label="Selected sentence">
    <div class="row apart unbroken">
      <div class="row unbroken"><button type="button" @click=${() => step(-1)}>Previous</button><button type="button" @click=${() => step(1)}>Next doubt</button></div>
      <button type="button" class="quiet icon" aria-label="Close this sentence" @click=${() => select(null)}>×</button>
    </div>
    ${claims.length ? nothing : html`<h2 class="claim">${MARKS[mark][1]}</h2>${mark === "no claim" ? html`<p class="muted small">Its reader found nothing in it that could be true or false.</p>` : notice(why)}`}
    ${check.status === "listed" && isUnvoted ? nothing : claims.map((claim) => claimCard(check, claim))}
    ${isAtRest ? (isUnvoted ? editor : html`<details><summary class="small">Reword or add claims</summary>${editor}</details>`) : nothing}
  </section>`;
}

/** @param {CheckResult} check @param {CheckedClaim} claim */
function claimCard(check, claim) {
  const { run } = claim;
  const shown = html`${state.record ? tree.element : nothing}<p class="small"><a href="/runs/${run}">Open this vote</a></p>`;
  return html`<div class="stack">${claimView(claim)}${mending(check, claim)}
    ${run ? (run === state.run ? shown : html`<p class="small"><button type="button" class="link muted" @click=${() => showTree(run)}>Show its tree</button></p>`) : nothing}
  </div>`;
}

/** @param {CheckResult} check @param {CheckedClaim} claim */
function mending(check, { mark, sentence, suggestion, correction }) {
  if (!["wrong", "disputed", "partly"].includes(mark)) return nothing;
  const { replacement } = check.sentences[sentence];
  const put = (/** @type {string | null} */ words) =>
    send("PATCH", "", () => ({ sentence, replacement: words })).then(() =>
      document.querySelector(`[data-place="${sentence}"]`)?.scrollIntoView({ block: "nearest" }),
    );
  const isAccepted = replacement !== null;
  const label = isAccepted
    ? "Accepted, and shown in the draft. You can edit it further"
    : suggestion
      ? "Suggested correction, which you can edit"
      : "The sentence, for you to correct";
  const offered = replacement ?? suggestion ?? wordsAt(check, sentence);
  const other = html`<p class="small muted">A seat suggests: <bdi>${suggestion}</bdi> <button type="button" class="link" @click=${() => put(suggestion)}>Use that</button></p>`;
  return html`<form class="stack tight" @submit=${onSubmit(({ words }) => put(words))}>
    ${correction && !suggestion && replacement === null ? html`<p class="small">A seat would say: <bdi>${correction}</bdi></p>` : nothing}
    <label class="field">${label}<textarea name="words" rows="2" dir="auto" .value=${offered}
      @change=${(/** @type {Event} */ event) => isAccepted && put(inputOf(event).value)}></textarea></label>
    <div class="row"><button class=${isAccepted ? "" : "primary"}>${isAccepted ? "Save" : "Accept"}</button>
      ${isAccepted ? html`<button type="button" @click=${() => put(null)}>Undo</button>${navigator.clipboard ? copier(check) : nothing}` : nothing}
    </div>
    ${isAccepted && suggestion && suggestion !== replacement ? other : nothing}
  </form>`;
}
