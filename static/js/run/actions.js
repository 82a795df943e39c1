/** What can be done with a run that has ended: question it, continue it, ask it again. */
import { html, nothing } from "lit-html";
import { draft, edit, followed, replaceQuestion, setMode } from "../ask/draft.js";
import { api } from "../lib/api.js";
import { dollars } from "../lib/format.js";
import { asRows } from "../lib/forms.js";
import { attempt, withCode } from "../lib/view.js";
import { higherBudget, limitsForm, paidButton, resume } from "./paid.js";
import { act, run } from "./state.js";
import { oppositeButton } from "./wording.js";

/** @import { RunRecord } from "../types.js" */

/** @type {Record<string, string>} */
const ENDINGS = {
  cancelled: "This run was stopped.",
  interrupted: "This run was interrupted. It waits for you.",
  failed: "This run failed.",
};

/** @param {RunRecord} record */
export function nextSteps(record) {
  const offers = new Set(record.offers);
  const { prices } = run;
  const again = (/** @type {object} */ how) => () => act("again", { ...how, without: draft.off });
  const argue = paidButton("Let them argue", prices?.argue, () => act("argue"), {
    title: "Each seat reads the others' reasons, and votes again.",
  });
  const severalFailed =
    record.status === "finished" &&
    Object.keys(prices?.retry ?? {}).filter((id) => failedSeats(record).has(id)).length > 1;
  return html`${record.status === "finished" ? nothing : ending(record)}
    ${outOfBudget(record)}
    ${limitsForm(record)}
    ${offers.has("research") ? offer("Some seats abstained, and current facts may settle it.", paidButton("Ask again with research", prices?.research, again({ research: true }))) : nothing}
    ${offers.has("harder") ? offer("Not every seat agrees.", paidButton("Think harder", prices?.harder, again({ effort: "high" }), { title: "The same seats vote afresh, and think for longer." })) : nothing}
    ${offers.has("council") ? offer(record.verdict ? "Most seats found this an open question, and not one for a vote." : "A council answers it in words, and says where its members differ.", paidButton("Ask the council", prices?.council, again({ mode: "council" }))) : nothing}
    <div class="row">
      ${record.has_options && !record.veiled ? paidButton("Vote on the options", prices?.vote, again({ mode: "vote", form: "auto" }), { title: "The same models each vote alone." }) : nothing}
      ${severalFailed ? paidButton("Retry the failed seats", prices?.resume, () => resume()) : nothing}
      ${offers.has("argue") ? argue : nothing}
      ${offers.has("wording") && !record.wording ? oppositeButton("Check the wording") : nothing}
      ${offers.has("ground") && !record.grounding.length ? html`<button type="button" title="Checks the seats' summaries by calculator, for free, and then offers sources" @click=${() => act("ground")}>Check the facts</button>` : nothing}
      ${record.veiled || record.seats.every(({ error, vote }) => error && !vote) ? nothing : html`<button type="button" @click=${() => followUp(record)}>Follow up</button>`}
    </div>`;
}

/** @param {string} words @param {unknown} button */
function offer(words, button) {
  return html`<p class="notice info"><span>${withCode(words)}</span>${button}</p>`;
}

/** @param {RunRecord} record */
function failedSeats({ calls }) {
  return new Set(calls.filter(({ error }) => error).map(({ seat }) => seat));
}

/** @param {RunRecord} record */
function ending({ status, error, calls }) {
  const price = run.prices?.resume;
  const kept = price && calls.some((call) => call.status === "done");
  const words = [ENDINGS[status], error, kept && "Finished calls are not paid for again."];
  return offer(
    words.filter(Boolean).join(" "),
    price ? paidButton("Resume", price, () => resume()) : nothing,
  );
}

/** @param {RunRecord} record */
function outOfBudget(record) {
  const { seats, failures, wording } = record;
  const unasked = [...seats, ...failures, ...(wording?.seats ?? [])];
  if (!run.prices?.resume || !unasked.some(({ error }) => error?.kind === "budget")) return nothing;
  const budget_usd = higherBudget(record);
  const label = `Go on, up to ${dollars(budget_usd)}`;
  return offer(
    "The budget ran out before every seat had answered.",
    paidButton(label, run.prices.resume, () => resume({ budget_usd })),
  );
}

/** The record on screen comes without its documents' text. @param {{id: string}} record @returns {Promise<RunRecord>} */
function inFull({ id }) {
  return api("GET", `runs/${id}`);
}

/** Readies the box at the foot of a conversation, unless the user has another question in it.
 * @param {string} id its last turn */
export async function goOnFrom(id) {
  const isFree = () =>
    draft.follows ? draft.follows.passing : !draft.question && !draft.documents.length;
  if (draft.follows?.id === id || !isFree()) return;
  const [shown, last] = [run.id, await inFull({ id }).catch(() => null)];
  if (last && !last.veiled && shown === run.id && isFree())
    setMode(last.mode, { follows: { ...followed(last), passing: true } });
}

/** @param {RunRecord} record */
function followUp(record) {
  return attempt(run, async () => {
    setMode(record.mode, { follows: followed(await inFull(record)) });
    await Promise.resolve(); // the box moves to the foot of the page as it is drawn
    document.getElementById("question")?.focus();
  });
}

/** Puts a run's question back in the box. @param {RunRecord} record */
export function reuse(record, /** @type {string | undefined} */ asForm = undefined) {
  return attempt(run, async () => {
    const { question, documents, thread, options, unit, council } = await inFull(record);
    const form = asForm ?? (council.auto ? "" : (record.form ?? ""));
    const earlier = thread.at(-1);
    const turn = earlier && followed({ ...record, question: earlier.question, documents: [] });
    const follows = turn ? { ...turn, replaced: true } : null;
    replaceQuestion({ question, documents, follows });
    if (record.mode !== draft.mode) setMode(record.mode, { follows });
    edit({ form, choices: asRows(options), unit: unit ?? "" });
  });
}

/** What a question was taken for, and a press to correct that. @param {RunRecord} record */
export function understoodView(record) {
  const { council, form, understood, status } = record;
  if (!council.auto || (status === "running" && !understood)) return nothing;
  const as = (/** @type {"claim" | "number"} */ other, /** @type {string} */ label) =>
    other === form
      ? nothing
      : paidButton(label, run.prices?.[other], () =>
          act("again", { form: other, without: draft.off }),
        );
  const corrections = html`<span class="muted">${understood ? "Ask it instead as" : "Vote on it all the same, as"}</span>
    ${as("claim", "Yes or no")}
    <button type="button" @click=${() => reuse(record, "choice")}>${form === "choice" ? "Other options…" : "A choice…"}</button>
    ${as("number", "A number")}`;
  return html`<div class="row small understood">
    ${understood ? html`<span>Understood as <bdi>${understood}</bdi>.</span>` : nothing}
    ${status === "running" ? nothing : html`<div class="row">${corrections}</div>`}
  </div>`;
}
