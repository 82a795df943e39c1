/** Setting a table up: its file, the question for each row, who votes, and the price. */
import { html, nothing } from "lit-html";
import { api, asForm, asProblem } from "../lib/api.js";
import { votingCouncils } from "../lib/catalogue.js";
import { checkbox, dropsFiles, fileButton, inputOf, menu } from "../lib/controls.js";
import { table } from "../lib/figures.js";
import { counted } from "../lib/format.js";
import { asFields, formFields, hasTooFewOptions } from "../lib/forms.js";
import { attempt, problemNotice, redraw } from "../lib/view.js";
import { startForm, usageView } from "./progress.js";
import { open } from "./state.js";

/** @import { Columns, Progress } from "../types.js" */

const TYPING_MS = 400;
const ANSWERS = {
  claim: "Yes or no",
  choice: "One of these labels",
  judge: "The best of some columns",
  number: "A number",
};
const SAVING = {
  "": "Ask every seat",
  thrift: "Stop when the verdict is certain",
  0.99: "Stop when 99% sure (learned)",
};
const EXAMPLE = `id,review
1,"The battery lasts for days, and it charges in an hour."
2,It broke in the first week and nobody answered my emails.
3,"It does the job. Nothing special."
4,"Lovely screen, but I sent it back because it overheats."`;

const blank = () => ({
  template: "",
  form: "claim",
  /** @type {import("../lib/forms.js").Row[]} */
  choices: [],
  unit: "",
  /** @type {string[]} */
  judged: [],
  truth: "",
});
const chosen = { ...blank(), council: "", saving: "", flex: false };
const setup = {
  /** @type {File | null} */
  file: null,
  /** @type {Columns | null} */
  look: null,
  /** @type {Progress | null} */
  plan: null,
  busy: false,
  /** @type {Error | null} */
  problem: null,
};
let [timer, edits] = [0, 0];

export function setupView() {
  const { file, look } = setup;
  const pick = fileButton(
    file ? "Choose another file" : "Choose a file",
    ".csv,.tsv,.xlsx,.jsonl,.json,.txt",
    ([picked]) => read(picked),
  );
  return html`<h1 tabindex="-1" ?data-start=${!look}>Label a table</h1>
    <p class="muted">Several models vote on every row. You get your table back with an answer for each, and a list of the rows that need a person.</p>
    <div class="card stack" @dragover=${dropsFiles} @drop=${(/** @type {DragEvent} */ event) => dropsFiles(event, ([dropped]) => read(dropped))}>
      ${
        file && look
          ? html`<div class="row apart"><h2><bdi>${file.name}</bdi> <span class="muted small">${counted(look.rows, "row")}</span></h2>${pick}</div>
            <div class="cells">${table("The first rows", look.columns, look.first_rows)}</div>
            ${questionView(look)}${planView()}`
          : html`<div class="stack dropzone"><p>Drop a CSV, XLSX, JSON or text file here.</p>
              <div class="row">${pick}<button type="button" class="quiet" @click=${tryExample}>Try an example</button></div>
              ${setup.busy ? html`<p class="muted small" role="status">Reading it…</p>` : nothing}
            </div>${problemNotice(setup.problem)}`
      }
    </div>`;
}

/** @param {Columns} look */
function questionView({ columns, question }) {
  const councils = votingCouncils();
  const judge = (/** @type {string} */ name) =>
    checkbox(name, chosen.judged.includes(name), (on) =>
      edit({ judged: columns.filter((c) => (c === name ? on : chosen.judged.includes(c))) }),
    );
  return html`<label class="field">The question for each row
      <textarea id="template" data-start rows="3" dir="auto" placeholder="Is this about billing?${question ? "" : ` {{${columns.at(-1)}}}`}" .value=${chosen.template}
        @input=${(/** @type {Event} */ event) => edit({ template: inputOf(event).value })}></textarea>
    </label>
    <div class="row small"><span class="muted">Put in a column:</span>
      ${columns.map((name) => html`<button type="button" aria-label="Put in ${name}" @click=${() => insert(name)}><bdi>${name}</bdi></button>`)}
    </div>
    ${lacksAColumn() ? html`<p class="notice info"><span>Put in at least one column, where its cell should go. Otherwise every row would get the same question.</span></p>` : nothing}
    ${wholeQuestion() === chosen.template ? nothing : html`<p class="muted small">Each row's “<bdi>${setup.look?.question}</bdi>” is ${chosen.template.trim() ? "put below your question" : "asked as it stands, unless you write a question"}.</p>`}
    <div class="row">${menu("The answer is", ANSWERS, chosen.form, (form) => edit({ form }))}</div>
    ${formFields(chosen, edit, { texts: false })}
    ${chosen.form === "judge" ? html`<fieldset class="row"><legend class="muted small">The columns to judge. Seats get their texts in a shuffled order, and never their names.</legend>${columns.map(judge)}</fieldset>` : nothing}
    <div class="row bottom">
      ${menu("Known answers", [["", "None, or a column headed “truth”"], ...columns], chosen.truth, (truth) => edit({ truth }))}
      ${councils.length > 1 ? menu("Who votes", councils, chosen.council || councils[0][0], (council) => edit({ council })) : nothing}
      ${menu("To save money", SAVING, chosen.saving, (saving) => edit({ saving }))}
    </div>
    ${checkbox("Use half-price tiers where a model has one. They can be minutes slower.", chosen.flex, (flex) => edit({ flex }))}`;
}

/** A question that names no column is followed by the one that plainly holds the text. */
function wholeQuestion() {
  const { template, form } = chosen;
  const column = setup.look?.question;
  const isWhole = template.includes("{{") || (form === "judge" && template.trim());
  return column && !isWhole ? `${template}\n\n{{${column}}}`.trimStart() : template;
}

function lacksAColumn() {
  return chosen.form !== "judge" && !wholeQuestion().includes("{{");
}

function planView() {
  const { plan, problem, busy } = setup;
  if (lacksAColumn() || hasTooFewOptions(chosen))
    return html`<p class="muted">The price and the button to start come once ${lacksAColumn() ? "the question has a column" : "there are two labels"}.</p>`;
  if (!plan) return problemNotice(problem);
  return html`${usageView(plan, { open: true })}${problemNotice(problem)}${startForm(plan, start, { busy })}`;
}

/** @param {File} file @param {Partial<typeof chosen>} [choices] */
async function read(file, choices = {}) {
  Object.assign(setup, { look: null, plan: null, busy: true });
  await attempt(setup, async () => {
    const look = await api("POST", "batches/columns", asForm(file));
    Object.assign(setup, { file, look });
    Object.assign(chosen, blank(), choices);
  });
  setup.busy = false;
  await loadPlan();
}

export function tryExample() {
  const choices = ["positive", "mixed", "negative"].map((name) => ({ name, text: null }));
  const template = "How does the writer of this review feel?\n\n{{review}}";
  read(new File([EXAMPLE], "reviews.csv"), { template, form: "choice", choices });
}

/** @param {string} column */
function insert(column) {
  const box = /** @type {HTMLTextAreaElement} */ (document.getElementById("template"));
  const gap = /[\p{L}\p{N}.?!:}]$/u.test(box.value.slice(0, box.selectionStart)) ? " " : "";
  box.setRangeText(`${gap}{{${column}}}`, box.selectionStart, box.selectionEnd, "end");
  box.focus();
  edit({ template: box.value });
}

/** Nothing can be started until its price has come. @param {Partial<typeof chosen>} changes */
function edit(changes) {
  Object.assign(chosen, changes);
  edits += 1;
  setup.busy = true;
  clearTimeout(timer);
  timer = setTimeout(loadPlan, TYPING_MS);
  redraw();
}

async function loadPlan() {
  const asked = ++edits;
  const found = { plan: null, problem: setup.look ? null : setup.problem, busy: false };
  if (setup.look && wholeQuestion().trim() && !lacksAColumn() && !hasTooFewOptions(chosen))
    await upload(true).then(
      (plan) => Object.assign(found, { plan }),
      (error) => Object.assign(found, { problem: asProblem(error) }),
    );
  if (asked === edits) Object.assign(setup, found);
  redraw();
}

/** @param {boolean} preview @returns {Promise<Progress>} */
function upload(preview) {
  const [template, { truth, council, saving, flex, judged }] = [wholeQuestion(), chosen];
  const form = asForm(/** @type {File} */ (setup.file));
  // Asked as a column, it is the same table as one that the command line began.
  const column = /^\{\{([^{}]+)\}\}$/.exec(template.trim())?.[1];
  const fields = {
    ...(column ? { column } : { template }),
    ...(chosen.form === "judge" ? { form: "choice", options_from: judged } : asFields(chosen)),
    ...(saving === "thrift" ? { thrift: true } : { sure: saving }),
    ...{ truth, council, flex: flex || "", preview },
  };
  for (const [name, values] of Object.entries(fields))
    for (const value of [values].flat()) form.append(name, String(value));
  return api("POST", "batches", form);
}

/** @param {object} body */
async function start(body) {
  setup.busy = true;
  await attempt(setup, async () => {
    const { id } = await upload(false);
    await api("POST", `batches/${id}/start`, body);
    open(id);
  });
  setup.busy = false;
}
