/** Batches: a file of questions, its estimate, its progress and its results. */

import { html, nothing } from "lit-html";
import { api, asForm, asProblem } from "../lib/api.js";
import { catalogue } from "../lib/catalogue.js";
import {
  checkbox,
  deletion,
  fileButton,
  inputOf,
  isDoomed,
  menu,
  onSubmit,
} from "../lib/controls.js";
import { counted, dollars, when } from "../lib/format.js";
import { MODES } from "../lib/modes.js";
import { Section } from "../lib/sheet.js";
import { attempt, notice, problemNotice } from "../lib/view.js";

/** @import { Progress } from "../types.js" */

const section = new Section("batches", loadBatches);
const choices = { council: "court", thrift: false, column: "" };
const TONES = {
  Ready: "waiting",
  Running: "running",
  Paused: "mixed",
  Incomplete: "mixed",
  Failed: "bad",
  Finished: "good",
};
/** `unread` is a file that waits for its column to be named.
 * @type {{unread: File | null, problem: Error | null}} */
const uploading = { unread: null, problem: null };
/** @type {Progress[]} */
let batches = [];

export async function loadBatches() {
  ({ batches } = await api("GET", "batches"));
}

/** @param {File} file */
function upload(file) {
  const query = new URLSearchParams({ ...choices, thrift: String(choices.thrift) });
  return attempt(uploading, async () => {
    uploading.unread = null;
    await api("POST", `batches?${query}`, asForm(file)).catch((error) => {
      if (asProblem(error).code === "column") uploading.unread = file;
      throw error;
    });
    await loadBatches();
  });
}

export function batchesView() {
  const councils = catalogue.councils
    .filter(({ mode }) => MODES[mode]?.votes)
    .map(({ name }) => name);
  const { unread } = uploading;
  const typed = (/** @type {Event} */ event) => {
    choices.column = inputOf(event).value;
  };
  return section.view(
    "Batches",
    "Vote on every row of a CSV, TSV, XLSX, JSON or text file. Head one column “question”, or name the column to ask. A “truth” column feeds the track record, and “tag” groups it. You see what is sent, and the estimate, before anything is paid.",
    nothing,
    html`<form class="row bottom" @submit=${onSubmit(() => unread && upload(unread))}>
        ${menu("Council", councils, choices.council, (council) => Object.assign(choices, { council }))}
        <label class="field">Column to ask<input placeholder="question" .value=${choices.column} @input=${typed}></label>
        ${checkbox("Thrift", choices.thrift, (thrift) => Object.assign(choices, { thrift }))}
        ${fileButton("Choose a file", ".csv,.tsv,.xlsx,.jsonl,.json,.txt", ([file]) => upload(file))}
        ${unread ? html`<button class="primary">Use this column</button>` : nothing}
      </form>
      ${problemNotice(uploading.problem)}
      ${batches.length ? html`<div class="list">${batches.map(batchView)}</div>` : nothing}`,
  );
}

/** @param {Progress} batch */
function batchView(batch) {
  const { id, name, status, standing, rows, done, council } = batch;
  const facts = [
    counted(rows, "question"),
    batch.truths && `${batch.truths.toLocaleString("en")} with a truth`,
    counted(council.seats?.length ?? 0, "seat"),
    council.thrift && "thrift",
    when(batch.created_at),
  ];
  const results = `/api/batches/${id}/results`;
  return html`<article class="stack task">
    <div class="stack tight">
      <div class="row apart"><span><strong>${name}</strong> <span class="tag" data-tone=${TONES[standing]}>${standing}</span></span>
        <div>
          ${done || batch.incomplete ? html`<a class="button" href="/history?batch=${id}">Open the rows</a> <a class="button" href=${results} download>CSV</a> <a class="button quiet" href="${results}?format=jsonl" download>JSON Lines</a>` : nothing}
          ${status === "running" ? html`<button type="button" @click=${() => section.send("POST", [id, "pause"])}>Pause</button>` : deletion(name, () => section.send("DELETE", [id]), id)}
        </div>
      </div>
      <p class="muted small">${facts.filter(Boolean).join(" · ")}</p>
    </div>
    ${isDoomed(id) ? notice(batch.on_deletion, "bad") : nothing}
    ${usageView(batch)}
    ${status === "ready" ? html`<p>${batch.estimate}.</p>` : html`<progress aria-label="Progress of ${name}" max=${rows} value=${done}></progress><p class="small">${batch.sentence} ${batch.judged ? html`<a href="/fame#track">The track record</a>` : nothing}</p>`}
    ${notice(batch.problem)}
    ${status === "ready" || status === "paused" ? startForm(batch) : nothing}
  </article>`;
}

/** Open until the batch has been started. @param {Progress} batch */
function usageView({ usage, status }) {
  if (!usage) return nothing;
  return html`${usage.notes.map((note) => notice(note))}
    <details ?open=${status === "ready"}>
      <summary class="small">What is sent</summary>
      <div class="stack tight small">
        <p>${usage.sentence}</p>
        <p class="diff"><span class="muted">First prompt:</span> <bdi>${usage.first_prompt}</bdi></p>
      </div>
    </details>`;
}

/** @param {Progress} batch */
function startForm({ id, status, suggested_budget_usd, remaining_usd }) {
  const start = onSubmit((fields) => section.send("POST", [id, "start"], fields));
  const price = status === "paused" && remaining_usd;
  return html`<form class="row bottom" @submit=${start}>
    <label class="field">Stop at, in dollars<input name="budget_usd" type="number" min="0" step="any" required .value=${String(suggested_budget_usd)}></label>
    <button class="primary">${status === "ready" ? "Start" : "Resume"}</button>
    ${price ? html`<span class="muted small">Asks only what is missing, for about ${dollars(price)}.</span>` : nothing}
  </form>`;
}
