/** Buttons that cost money. Each shows the server's price before it can be pressed. */
import { html, nothing } from "lit-html";
import { draft } from "../ask/draft.js";
import { api, asProblem } from "../lib/api.js";
import { dollars } from "../lib/format.js";
import { problemNotice, redraw } from "../lib/view.js";
import { act, run } from "./state.js";

/** @import { Estimate, RunRecord } from "../types.js" */
/** @typedef {Estimate | null | undefined} Price */

const LEAST_RAISED_TOKENS = 4096;

export async function loadPrices() {
  const { id, record } = run;
  if (!record || record.status === "running") return;
  const query = new URLSearchParams({ without: draft.off.join() });
  const news = await api("GET", `runs/${id}/prices?${query}`).then(
    (prices) => ({ prices }),
    (error) => ({ problem: asProblem(error) }),
  );
  if (run.record === record) Object.assign(run, news);
  redraw();
}

/** `whom` tells like buttons apart for a screen reader.
 * @param {string} label @param {Price} price @param {() => unknown} press */
export function paidButton(label, price, press, { title = "", whom = "" } = {}) {
  const amount = priceInShort(price);
  return html`<button type="button" ?disabled=${run.acting || !run.prices} @click=${press}
    title=${[title, price?.sentence].filter(Boolean).join("\n") || nothing}
    >${label}${whom ? html`<span class="unseen"> ${whom}</span>` : nothing}${amount ? html` <span class="muted price">${amount}</span>` : nothing}</button>`;
}

/** @param {Price} price */
function priceInShort(price) {
  if (!price?.calls) return "";
  const { cost_usd, unpriced } = price;
  if (unpriced.length) return cost_usd ? `~${dollars(cost_usd)} + unknown` : "price unknown";
  if (cost_usd === null) return "within the budget";
  return cost_usd ? `~${dollars(cost_usd)}` : "free";
}

/** Offered only where the server has something to ask this seat. @param {string} id */
export function retryButton(id, label = "Retry", whom = id) {
  const price = run.prices?.retry[id];
  return price ? paidButton(label, price, () => resume({ seats: [id] }), { whom }) : nothing;
}

/** Asks again what did not finish, under the limits on screen. @param {object} [body] */
export function resume(body) {
  const form = /** @type {HTMLFormElement | null} */ (document.querySelector("form.limits"));
  if (form && !form.reportValidity()) return;
  const limits = [...new FormData(form ?? undefined)].map(([name, value]) => [name, Number(value)]);
  act("resume", { ...body, ...Object.fromEntries(limits) });
}

/** The limits that calls ran into, to raise before they are retried. @param {RunRecord} record */
export function limitsForm({ calls, council }) {
  const latest = new Map(calls.map((call) => [[call.stage, call.round, call.seat].join(), call]));
  const mendable = [...latest.values()].filter(({ seat }) => run.prices?.retry[seat]);
  const cutOff = mendable.filter(({ error }) => error?.kind === "truncated");
  const timedOut = mendable.some(({ error }) => error?.kind === "timeout");
  if (!cutOff.length && !timedOut) return nothing;
  const reached = Math.max(
    council.max_tokens ?? 0,
    ...cutOff.map((call) => call.output_tokens ?? 0),
  );
  const chosen = draft.options.max_tokens ?? 0;
  const raised =
    chosen > (council.max_tokens ?? reached) ? chosen : Math.max(2 * reached, LEAST_RAISED_TOKENS);
  return html`<form class="notice info limits" @submit=${(/** @type {Event} */ event) => event.preventDefault()}>
    <span>A retry uses ${timedOut ? "these limits" : "this limit"}.${cutOff.length ? " A longer reply costs more, up to the budget." : ""}</span>
    ${cutOff.length ? limit("Tokens it may write", "max_tokens", raised, "1") : nothing}
    ${timedOut ? html`${limit("Seconds in all", "timeout_s", council.timeout_s)}${limit("Seconds of silence", "idle_timeout_s", council.idle_timeout_s)}` : nothing}
  </form>`;
}

/** @param {string} label @param {string} name @param {number} value */
function limit(label, name, value, step = "any") {
  return html`<label class="field">${label}<input type="number" name=${name} min=${step === "any" ? 0.01 : 1} step=${step} required .value=${String(value)}></label>`;
}

/** A budget to offer, with room for the dearest thing that the run could do next. @param {RunRecord} record */
export function higherBudget({ council, cost_usd }) {
  const { retry: _, ...actions } = run.prices ?? {};
  const next = Object.values(actions).map((/** @type {any} */ price) => price?.cost_usd ?? 0);
  const needed = Math.max(2 * council.budget_usd, (cost_usd ?? 0) + 2 * Math.max(0, ...next));
  return Math.max(1, Math.ceil(100 * needed)) / 100;
}

/** What went wrong with the last action, and a way past its budget. @param {RunRecord} record */
export function runProblem(record) {
  const [action, body] = run.lastAction ?? ["resume", {}];
  const budget_usd = higherBudget(record);
  const raise = html`<button type="button" @click=${() => act(action, { ...body, budget_usd })}>Go on, with a budget of ${dollars(budget_usd)}</button>`;
  return problemNotice(run.problem, run.problem?.code === "budget" ? raise : nothing);
}
