/** How far a table has got, what it sends, and what starts, pauses, saves or deletes it. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { deletion, inputOf, isDoomed, onSubmit } from "../lib/controls.js";
import { counted, dollars, when } from "../lib/format.js";
import { attempt, notice, problemNotice } from "../lib/view.js";
import { show } from "./rows.js";
import { open, send, state } from "./state.js";

/** @import { Progress } from "../types.js" */

const TRIAL = 10;
const FORMATS = { xlsx: "XLSX", csv: "CSV", jsonl: "JSON Lines" };
const TONES = {
  Ready: "waiting",
  Running: "running",
  Tried: "done",
  Paused: "mixed",
  Incomplete: "mixed",
  Failed: "bad",
  Finished: "good",
};

/** @param {Progress} table */
export function progressView(table) {
  const { id, name, status, rows, done, council, audit } = table;
  const facts = [
    counted(rows, "row"),
    table.truths && `${table.truths.toLocaleString("en")} with a truth`,
    `a jury of ${counted(council.seats?.length ?? 0, "seat")}`,
    council.thrift && "thrift",
    council.flex && "half-price tiers",
    when(table.created_at),
  ];
  const remove = () => attempt(state, () => api("DELETE", `batches/${id}`).then(() => open("")));
  const canStart = status === "ready" || status === "paused";
  return html`<section class="card stack" aria-label="Progress">
    <div class="row apart">
      <div><h1 tabindex="-1" data-start><bdi>${name}</bdi> ${standingView(table)}</h1><p class="muted small">${facts.filter(Boolean).join(" · ")}</p></div>
      <div class="row">
        ${done || table.incomplete ? html`<span class="muted small">Save as</span>${Object.entries(FORMATS).map(([format, words]) => html`<a class="button" href="/api/batches/${id}/results?format=${format}" download>${words}</a>`)}` : nothing}
        ${status === "running" ? html`<button type="button" @click=${() => send("pause")}>Pause</button>` : deletion(name, remove, id)}
      </div>
    </div>
    ${isDoomed(id) ? notice(table.on_deletion, "bad") : nothing}
    <progress aria-label="Rows done" max=${rows} value=${done}></progress>
    <p role="status">${table.sentence}</p>
    ${status === "running" || !done ? nothing : whatIsLeft()}
    ${audit && !canStart ? notice(audit.sentence, audit.falls_short ? "" : "info") : nothing}
    ${notice(table.problem)}${problemNotice(state.problem ?? state.trouble)}
    ${usageView(table, { open: status === "ready" })}
    ${canStart ? startForm(table, (body) => send("start", body)) : nothing}
    ${table.standing === "Tried" ? html`<p class="small"><button type="button" class="link" @click=${() => open("")}>← Change the question</button></p>` : nothing}
  </section>`;
}

function whatIsLeft() {
  const { doubtful, view } = state;
  const begin = () => {
    show("doubtful");
    document.getElementById("rows")?.focus();
  };
  const review = html`<button type="button" @click=${begin}>Go through them</button>`;
  return html`${doubtful && view !== "doubtful" ? html`<p class="notice"><span>The answer is in doubt on ${counted(doubtful, "row")}.</span>${review}</p>` : nothing}
    <p class="muted small">In a saved file, the last column is <code>final_answer</code>: yours where you have given one, and otherwise the seats'. It is empty where they tied.</p>`;
}

/** @param {Progress} table */
export function standingView({ standing }) {
  return html`<span class="tag" data-tone=${TONES[standing]}>${standing}</span>`;
}

/** @param {Progress} table @param {{open: boolean}} how */
export function usageView({ usage }, { open }) {
  if (!usage) return nothing;
  const prompts = usage.first_prompts.length ? usage.first_prompts : [usage.first_prompt];
  return html`${usage.notes.map((note) => notice(note))}
    <details ?open=${open}>
      <summary class="small">What is sent</summary>
      <div class="stack tight small">
        <p class="muted">${usage.sentence}</p>
        ${prompts.map((prompt) => html`<p class="prompt" dir="auto">${prompt}</p>`)}
      </div>
    </details>`;
}

/** @param {Progress} table @param {(body: object) => void} start */
export function startForm(table, start, { busy = false } = {}) {
  const { status, rows, row_usd, remaining_usd, audit } = table;
  const isNew = status === "ready";
  const offersATrial = isNew && rows > TRIAL;
  const left = `Only what is missing is asked, for ${remaining_usd ? `up to about ${dollars(remaining_usd)}` : "nothing"}.`;
  const trial = row_usd ? ` · about ${dollars(TRIAL * row_usd)}` : "";
  const tryOut = (/** @type {Event} */ event) =>
    start({ rows: TRIAL, budget_usd: inputOf(event).form?.budget_usd.value || null });
  return html`<p>${isNew ? `${table.estimate}.` : status === "paused" ? left : table.sentence} <span class="muted">${audit?.sentence}</span></p>
    <form class="row bottom" @submit=${onSubmit(start)}>
      <label class="field">Stop at, in dollars<input name="budget_usd" type="number" min="0" step="any" required .value=${String(table.suggested_budget_usd)}></label>
      ${offersATrial ? html`<button type="button" class="primary" ?disabled=${busy} @click=${tryOut}>Try ${TRIAL} rows${trial}</button>` : nothing}
      <button class=${offersATrial ? "" : "primary"} ?disabled=${busy}>${isNew ? `Ask all ${counted(rows, "row")}` : table.standing === "Tried" ? "Ask the rest" : status === "paused" ? "Resume" : "Open it"}</button>
    </form>`;
}
