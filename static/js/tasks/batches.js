/** Batches: a file of questions, its estimate, its progress and its results. */
import { html, nothing } from "lit-html";
import { api, asForm } from "../lib/api.js";
import { catalogue } from "../lib/catalogue.js";
import { checkbox, deletion, fileButton, menu, onSubmit } from "../lib/controls.js";
import { capitalised, counted, when } from "../lib/format.js";
import { Section } from "../lib/sheet.js";
import { attempt, notice } from "../lib/view.js";

/** @import { Progress } from "../types.js" */

const section = new Section("batches", loadBatches);
const choices = { council: "court", thrift: false };
const TONES = { ready: "waiting", running: "running", paused: "PARTIAL", finished: "AGREE" };
/** @type {Progress[]} */
let batches = [];

export async function loadBatches() {
  ({ batches } = await api("GET", "batches"));
}

export function batchesView() {
  const councils = catalogue.councils.filter(({ mode }) => mode === "vote").map(({ name }) => name);
  const upload = (/** @type {File[]} */ [file]) =>
    attempt(section, async () => {
      await api(
        "POST",
        `batches?council=${encodeURIComponent(choices.council)}&thrift=${choices.thrift}`,
        asForm(file),
      );
      await loadBatches();
    });
  return section.view(
    "Batches",
    "Vote on every row of a CSV, TSV, XLSX, JSON Lines or text file. Head one column “question”. A “truth” column feeds the track record, and “tag” groups it. You see the estimate before anything is paid.",
    nothing,
    html`<div class="row">
        ${menu("Council", councils, choices.council, (council) => Object.assign(choices, { council }), { unlabelled: true })}
        ${checkbox("Thrift", choices.thrift, (thrift) => Object.assign(choices, { thrift }))}
        ${fileButton("Choose a file", ".csv,.tsv,.xlsx,.jsonl,.json,.txt", upload)}
      </div>
      ${batches.length ? html`<div class="list">${batches.map(batchView)}</div>` : nothing}`,
  );
}

/** @param {Progress} batch */
function batchView(batch) {
  const { id, name, status, rows, done, council } = batch;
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
      <div class="row apart"><span><strong>${name}</strong> <span class="tag" data-tone=${TONES[status]}>${capitalised(status)}</span></span>
        <div>
          ${done ? html`<a class="button" href="/history?batch=${id}">Open the rows</a> <a class="button" href=${results} download>CSV</a> <a class="button quiet" href="${results}?format=jsonl" download>JSON Lines</a>` : nothing}
          ${status === "running" ? html`<button type="button" @click=${() => section.send("POST", [id, "pause"])}>Pause</button>` : deletion(name, () => section.send("DELETE", [id]), id)}
        </div>
      </div>
      <p class="muted small">${facts.filter(Boolean).join(" · ")}</p>
    </div>
    ${status === "ready" ? html`<p>${batch.estimate}.</p>` : html`<progress aria-label="Progress of ${name}" max=${rows} value=${done}></progress><p class="small">${batch.sentence} ${batch.judged ? html`<a href="/fame#track">The track record</a>` : nothing}</p>`}
    ${notice(batch.problem)}
    ${status !== "running" && (done < rows || batch.verdicts.NO_QUORUM) ? startForm(batch) : nothing}
  </article>`;
}

/** @param {Progress} batch */
function startForm({ id, status, council, cost_usd, row_usd, rows, done }) {
  const enough = Math.max(
    council.budget_usd,
    Math.ceil(100 * (cost_usd + 1.2 * row_usd * (rows - done))) / 100,
  );
  return html`<form class="row bottom" @submit=${onSubmit((fields) => section.send("POST", [id, "start"], fields))}>
    <label class="field">Stop at, in dollars<input name="budget_usd" type="number" min="0" step="any" required .value=${String(enough)}></label>
    <button class="primary">${status === "ready" ? "Start" : "Resume"}</button>
  </form>`;
}
