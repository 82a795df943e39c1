/** What can be done with a run that has ended: question it, continue it, recount it. */
import { html, nothing } from "lit-html";
import { draft, followed, replaceQuestion, setMode } from "../ask/draft.js";
import { api } from "../lib/api.js";
import { inputOf, onSubmit } from "../lib/controls.js";
import { dollars } from "../lib/format.js";
import { sign } from "../lib/signs.js";
import { attempt, problemNotice, redraw, withCode } from "../lib/view.js";
import { seatButton } from "./seat.js";
import { act, keep, run } from "./state.js";

/** @import { RunRecord } from "../types.js" */

/** @type {Record<string, string>} */
const ENDINGS = {
  cancelled: "This run was stopped.",
  interrupted: "This run was interrupted. It waits for you.",
  failed: "This run failed.",
};

/** @param {RunRecord} record */
function higherBudget({ council, cost_usd, estimate }) {
  return (
    Math.ceil(
      100 * Math.max(2 * council.budget_usd, (cost_usd ?? 0) + 3 * (estimate?.cost_usd ?? 0)),
    ) / 100
  );
}

/** @param {RunRecord} record */
export function runProblem(record) {
  const [action, body] = run.lastAction ?? ["resume", {}];
  const budget_usd = higherBudget(record);
  const raise = html`<button type="button" @click=${() => act(action, { ...body, budget_usd })}>Raise the budget to ${dollars(budget_usd)}</button>`;
  return problemNotice(run.problem, run.problem?.code === "budget" ? raise : nothing);
}

/** @param {number | null | undefined} usd */
function price(usd) {
  return usd ? html`<span class="muted">~${dollars(usd)}</span>` : nothing;
}

/** @type {Map<string, number | null | undefined>} */
const councilPrices = new Map();
/** What a run's models would cost as a council, once the server has said. @param {string} id */
function councilUsd(id) {
  if (!councilPrices.has(id)) {
    councilPrices.set(id, null);
    api("POST", "estimate", { mode: "council", follows: id }).then(
      ({ record }) => {
        councilPrices.set(id, record.estimate?.cost_usd);
        redraw();
      },
      () => {},
    ); // the offer stands without a price
  }
  return councilPrices.get(id);
}

/** @param {RunRecord} record */
export function nextSteps(record) {
  const offers = new Set(record.offers);
  const budget_usd = higherBudget(record);
  const offer = (
    /** @type {string} */ words,
    /** @type {unknown} */ label,
    /** @type {() => unknown} */ accept,
  ) =>
    html`<p class="notice info"><span>${withCode(words)}</span><button type="button" @click=${accept}>${label}</button></p>`;
  const research = () => act("again", { research: true, without: draft.off });
  const council = () => act("again", { mode: "council", without: draft.off });
  const kept = record.calls.some(({ status }) => status === "done")
    ? "Finished calls are not paid for again."
    : "";
  const { cost_usd: whole, research_usd: searching } = record.estimate ?? {};
  return html`${record.status === "finished" ? nothing : offer(`${ENDINGS[record.status]} ${record.error ?? ""} ${kept}`, "Resume", () => act("resume"))}
    ${[...record.seats, ...record.failures].some(({ error }) => error?.kind === "budget") ? offer("The budget ran out before every seat was asked.", `Go on, up to ${dollars(budget_usd)}`, () => act("resume", { budget_usd })) : nothing}
    ${offers.has("research") ? offer("Some seats abstained, and current facts may settle it.", html`Ask again with research${price(whole && whole + (searching ?? 0))}`, research) : nothing}
    ${offers.has("council") ? offer("Most seats found this an open question, and not one for a vote.", html`Ask the council${price(councilUsd(record.id))}`, council) : nothing}
    <div class="row">
      ${record.status === "finished" && record.seats.filter(({ error }) => error).length > 1 ? html`<button type="button" @click=${() => act("resume")}>Retry the failed seats</button>` : nothing}
      ${offers.has("argue") ? html`<button type="button" title="Each seat reads the others' reasons, and votes again." @click=${() => act("argue")}>Let them argue${price(whole && whole / record.council.rounds)}</button>` : nothing}
      ${offers.has("wording") && !record.wording ? html`<button type="button" title="Put the opposite question to the same seats" @click=${() => act("wording", { draft: true })}>Check the wording</button>` : nothing}
      ${offers.has("ground") && !record.grounding.length ? html`<button type="button" title="Checks the seats' summaries by calculator, and then offers sources" @click=${() => act("ground")}>Check the facts</button>` : nothing}
      ${record.veiled || record.seats.every(({ error, vote }) => error && !vote) ? nothing : html`<button type="button" @click=${() => followUp(record)}>Follow up</button>`}
    </div>`;
}

/** The record on screen comes without its documents' text. @param {RunRecord} record @returns {Promise<RunRecord>} */
function inFull({ id }) {
  return api("GET", `runs/${id}`);
}

/** @param {RunRecord} record */
function followUp(record) {
  return attempt(run, async () => {
    setMode(record.mode, { follows: followed(await inFull(record)) });
    document.getElementById("question")?.focus();
  });
}

/** Puts a run's question back in the box. @param {RunRecord} record */
export function reuse(record) {
  return attempt(run, async () => {
    const { question, documents, thread } = await inFull(record);
    const earlier = thread.at(-1);
    const follows = earlier ? followed({ ...record, ...earlier, documents: [] }) : null;
    replaceQuestion({ question, documents, follows });
    if (record.mode !== draft.mode) setMode(record.mode, { follows });
  });
}

/** @param {RunRecord} record */
export function wordingCard({ wording, status }) {
  if (!wording) return nothing;
  const busy = status === "running";
  const flagged = wording.seats.filter((seat) => seat.both_ways || seat.error);
  return html`<form class="card stack" @submit=${onSubmit(({ opposite }) => act("wording", { opposite }))}>
    <h3>Wording check</h3>
    <label class="field">The opposite. Edit it if it is not neutral.
      <textarea name="opposite" rows="2" dir="auto" required ?disabled=${busy} .value=${run.opposite ?? wording.opposite ?? ""}
        @input=${(/** @type {Event} */ event) => keep({ opposite: inputOf(event).value })}
        placeholder=${busy ? "A model is writing it…" : "Write the opposite question"}></textarea>
    </label>
    ${problemNotice(wording.error)}
    ${wording.sentence ? html`<p>${wording.sentence}</p>` : nothing}
    ${flagged.map((seat) => html`<p class="small">${sign(seat.error ? "failed" : "SPLIT")} ${seatButton(seat.id)} <span class="muted">${seat.error?.message ?? `voted ${seat.vote} both ways`}</span></p>`)}
    <div><button ?disabled=${busy}>Put it to the same seats</button></div>
  </form>`;
}
