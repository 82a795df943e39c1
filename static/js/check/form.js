/** Beginning a check: the draft, its sources, who sits, and the price. */
import { html, nothing } from "lit-html";
import { ApiError, api, asForm, asProblem } from "../lib/api.js";
import { votingCouncils } from "../lib/catalogue.js";
import {
  checkbox,
  dropsFiles,
  fileButton,
  inputOf,
  menu,
  onSubmit,
  READABLE,
} from "../lib/controls.js";
import { documentNotes, sizeOf } from "../lib/documents.js";
import { counted, dollars } from "../lib/format.js";
import { attempt, notice, problemNotice, redraw } from "../lib/view.js";

/** @import { CheckPlan, Document } from "../types.js" */

const KEY = "check";
const TYPING_MS = 350;
const EXAMPLE = `The Eiffel Tower opened in 1899, and it is still the tallest structure in Paris. It was built for a World's Fair. I think it is best seen at night. The tower is made of copper.`;

const written = {
  text: "",
  /** @type {Document[]} */
  documents: [],
  council: "",
  thrift: true,
  ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}"),
};
const form = {
  /** @type {CheckPlan | null} */
  plan: null,
  /** @type {Document[]} */
  read: [],
  busy: false,
  /** @type {Error | null} */
  problem: null,
};
let timer = 0;

export function prepareForm() {
  if (location.search === "?example" && !written.text) keep({ text: EXAMPLE });
  loadPlan();
}

function loadPlan() {
  const asked = body();
  const isCurrent = () => asked.text === written.text;
  if (!written.text.trim()) Object.assign(form, { plan: null, problem: null });
  else
    api("POST", "checks/estimate", asked)
      .then(
        (plan) => isCurrent() && Object.assign(form, { plan, problem: null }),
        (error) => isCurrent() && Object.assign(form, { plan: null, problem: asProblem(error) }),
      )
      .then(redraw);
  redraw();
}

export function formView() {
  const { plan } = form;
  const councils = votingCouncils();
  const add = (/** @type {Document} */ source) =>
    edit({ documents: [...written.documents, source] });
  const fetchPage = onSubmit(({ url }, box) =>
    attempt(form, () =>
      api("POST", "pages", { url })
        .then(add)
        .then(() => box.reset()),
    ),
  );
  return html`<div class="stack sheet">
    <h1>Check a draft</h1>
    <p class="muted">Its claims are found sentence by sentence, and several models vote on each. You get the draft back with what is wrong or disputed marked, and corrections to accept.</p>
    <div class="card stack" @dragover=${dropsFiles} @drop=${(/** @type {DragEvent} */ event) => dropsFiles(event, ([file]) => openDraft(file))}>
      <textarea class="draft-box" data-start aria-label="Draft" dir="auto" placeholder="Paste the text to check, or drop a file here…" .value=${written.text}
        @input=${(/** @type {Event} */ event) => edit({ text: inputOf(event).value })}></textarea>
      <div class="row">
        ${fileButton("Open a file", READABLE, ([file]) => openDraft(file), { quiet: true })}
        ${written.text ? nothing : html`<button type="button" class="quiet" @click=${() => edit({ text: EXAMPLE })}>Try an example</button>`}
      </div>
      ${documentNotes(form.read)}
      <details ?open=${written.documents.length}><summary class="small">Sources to check it against</summary>
        <div class="stack tight">
          ${written.documents.map(sourceView)}${documentNotes(written.documents)}
          <form class="row" @submit=${fetchPage}>
            ${fileButton(
              "Attach sources",
              READABLE,
              (files) =>
                attempt(form, async () => {
                  for (const file of files) add(await read(file));
                }),
              { multiple: true },
            )}
            <input class="grow" name="url" required inputmode="url" aria-label="Address of a source" placeholder="https://…"><button>Fetch</button>
          </form>
        </div>
      </details>
      <div class="row bottom">
        ${councils.length > 1 ? menu("Who votes", councils, written.council || councils[0][0], (council) => edit({ council })) : nothing}
        ${checkbox("Thrift: ask only as many seats as each verdict needs", written.thrift, (thrift) => edit({ thrift }))}
      </div>
      ${notice(plan?.warning)}${problemNotice(form.problem)}
      <div class="row">
        <button type="button" class="primary" ?disabled=${form.busy} @click=${() => begin(true)}>Find the claims</button>
        <button type="button" ?disabled=${form.busy} @click=${() => begin(false)}>Find them and vote at once</button>
      </div>
      ${plan ? html`<p class="muted small" role="status">${priceOf(plan)}</p>` : nothing}
    </div>
  </div>`;
}

/** @param {CheckPlan} plan */
function priceOf({ sentences, taken_over, seats, reading_usd, votes, budget_usd }) {
  const known = taken_over
    ? `, of which ${taken_over} were checked lately and are not paid for again`
    : "";
  return `${counted(sentences, "sentence")}${known}. Finding the claims: ${reading_usd ? `about ${dollars(reading_usd)}` : "free"}. Votes by ${counted(seats, "seat")}, at one claim a sentence: ${votes.sentence}. It stops at ${dollars(budget_usd)}.`;
}

/** @param {Document} source */
function sourceView(source) {
  const remove = () =>
    edit({
      documents: written.documents.filter((/** @type {Document} */ other) => other !== source),
    });
  return html`<div class="row unbroken top">
    <details class="grow small"><summary>${source.name} · ${sizeOf([source])}</summary><div class="contents prose raw" tabindex="0" dir="auto">${source.text}</div></details>
    <button type="button" class="quiet icon" aria-label="Remove: ${source.name}" @click=${remove}>×</button>
  </div>`;
}

/** @param {File} file @returns {Promise<Document>} */
function read(file) {
  return api("POST", "documents", asForm(file));
}

/** It goes after whatever is in the box, so that nothing typed is lost. @param {File} file */
function openDraft(file) {
  return attempt(form, async () => {
    const opened = await read(file);
    if (!opened.text)
      throw new ApiError(`${opened.name} is a picture or a scan. A draft must be text.`);
    form.read = [opened];
    edit({ text: [written.text.trimEnd(), opened.text].filter(Boolean).join("\n\n") });
  });
}

/** @param {object} changes */
function edit(changes) {
  keep(changes);
  clearTimeout(timer);
  timer = setTimeout(loadPlan, TYPING_MS);
  redraw();
}

/** @param {object} changes */
function keep(changes) {
  Object.assign(written, changes);
  try {
    sessionStorage.setItem(KEY, JSON.stringify(written));
  } catch {
    sessionStorage.setItem(KEY, JSON.stringify({ ...written, documents: [] }));
  }
}

function body() {
  return { ...written, council: written.council || null };
}

/** @param {boolean} review */
async function begin(review) {
  form.busy = true;
  await attempt(form, async () => {
    const { id } = await api("POST", "checks", { ...body(), review });
    keep({ text: "", documents: [] });
    location.assign(`/checks/${id}`);
  });
  form.busy = false;
}
