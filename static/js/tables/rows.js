/** A table's rows: all of them in a list, or those that await a person one at a time. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { onSubmit, segments } from "../lib/controls.js";
import { table as grid } from "../lib/figures.js";
import { counted, figure, optionName, percent, shortened, shortName } from "../lib/format.js";
import { AS_ANSWERS } from "../lib/legend.js";
import { attempt, notice, redraw } from "../lib/view.js";
import { loadRows, outdateFigures, PAGE, state } from "./state.js";

/** @import { Progress, Reason, TableRow } from "../types.js" */

const KEYS = "1234567890abcdefghij";
/** @type {Record<string, string>} */
const ABOUT = {
  doubtful:
    "The most doubtful come first. Your answer is kept beside the seats', and shows which of them to trust.",
  random:
    "These rows are drawn at random, and the jury's answer is hidden. Each one that you label narrows the estimate of its accuracy.",
  wrong: "The jury disagrees with the file on these. Where it is surest, the file may be at fault.",
};
/** @type {TableRow[]} */
let settled = [];
let saving = Promise.resolve();

/** @param {Progress} table */
export function rowsView(table) {
  if (table.status === "ready") return nothing;
  const views = {
    all: table.trial ? "The rows tried" : "All rows",
    doubtful: "Review",
    ...(!state.quality?.has_full_truths && { random: "Spot check" }),
    ...(table.truths && { wrong: "Against the file" }),
  };
  return html`<section id="rows" class="card stack" tabindex="-1" aria-label="Rows">
    <div>${segments("Which rows", views, state.view, show)}</div>
    ${!state.rows ? html`<p class="muted">Loading…</p>` : state.view === "all" ? listed(table) : queue(table)}
  </section>`;
}

/** @param {string} view */
export function show(view) {
  settled = [];
  Object.assign(state, { view, offset: 0, rows: null });
  redraw();
  saving.then(loadRows);
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { table, rows, view } = state;
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select");
  if (!table || !rows || view === "all" || isTyping || event.repeat) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const answer = answersOf(table)[KEYS.indexOf(key)];
  if (answer !== undefined) settle(answer);
  else if (key === "u") undo();
  else if (key === "s") skip();
}

/** @param {Progress} table */
function listed(table) {
  const { rows, total } = /** @type {import("../types.js").TableRows} */ (state.rows);
  const turn = (/** @type {number} */ pages) => () => {
    state.offset += pages * PAGE;
    loadRows();
  };
  const cells = (/** @type {TableRow} */ row) => [
    row.run
      ? html`<a href="/runs/${row.run}" aria-label="The vote on row ${row.row}">${row.row}</a>`
      : row.row,
    html`<span class="words" dir="auto">${shortened([...row.cells, ...row.options.map(({ text }) => text)].join(" · ") || row.question, 160)}</span>`,
    row.run
      ? html`<strong>${inWords(table, row.reviewed_answer ?? row.answer)}</strong>${(row.reviewed_answer ?? row.answer) === row.answer ? nothing : html` <span class="muted">(the seats: ${inWords(table, row.answer)})</span>`}`
      : html`<span class="muted">…</span>`,
    html`${row.share === null ? nothing : percent(row.share)}
      ${row.reviewed_answer === null ? nothing : html`<span class="tag" data-tone="good">yours</span>`}
      ${row.review && row.reviewed_answer === null ? html`<span class="tag" data-tone="mixed" title=${row.review}>review</span>` : nothing}
      ${row.is_learned ? html`<span class="tag" data-tone="waiting" title="Learned thrift stopped early">learned</span>` : nothing}`,
    html`<span class="words muted" dir="auto">${row.because?.text}</span>`,
  ];
  const last = Math.min(total, state.offset + PAGE);
  return html`<div class="answers-grid">${grid("The rows", ["Row", "Asked", "Answer", "Backing", "Because"], rows.map(cells))}</div>
    ${
      total > PAGE
        ? html`<div class="row"><button type="button" ?disabled=${!state.offset} @click=${turn(-1)}>Previous</button>
          <button type="button" ?disabled=${last === total} @click=${turn(1)}>Next</button>
          <span class="muted small">${(state.offset + 1).toLocaleString("en")} to ${last.toLocaleString("en")} of ${total.toLocaleString("en")}</span></div>`
        : nothing
    }`;
}

/** @param {Progress} table */
function queue(table) {
  const [row] = state.rows?.rows ?? [];
  const left = (state.rows?.total ?? 0) - state.offset;
  const back = settled.length
    ? html`<button type="button" class="quiet" @click=${undo}><kbd>U</kbd> Undo row ${settled.at(-1)?.row}</button>`
    : nothing;
  if (!row)
    return html`<p class="row">${left > 0 ? "Loading…" : "No row is waiting for you here."}${back}</p>`;
  const isBlind = state.view === "random";
  const sides =
    row.answer === null
      ? ["One side", "The other"]
      : [`For ${inWords(table, row.answer)}`, "Against"];
  const typed = onSubmit(({ answer }, form) => {
    settle(answer);
    form.reset();
  });
  return html`<p class="muted small">${ABOUT[state.view]}</p>
    <h2 aria-live="polite">Row ${row.row} <span class="muted small">· ${counted(left, "row")} left</span></h2>
    <p class="prompt" dir="auto" tabindex="0">${row.question}</p>
    <div class="halves">${row.options.map(({ name, text }) => html`<div class="stack tight"><h3>${name}</h3><p class="prompt" dir="auto" tabindex="0">${text}</p></div>`)}</div>
    ${
      isBlind
        ? nothing
        : html`${notice(state.view === "wrong" ? `The file says ${inWords(table, row.truth)}.` : row.review)}
          <div class="halves">${reasonView(sides[0], row.because)}${reasonView(sides[1], row.against)}</div>`
    }
    <div class="row settling">
      ${answersOf(table).map((answer, place) => html`<button type="button" @click=${() => settle(answer)}><kbd>${KEYS[place].toUpperCase()}</kbd> <bdi>${inWords(table, answer)}</bdi></button>`)}
      ${
        table.council.form === "number"
          ? html`<form class="row" @submit=${typed}><input name="answer" required aria-label="The right number" placeholder="The right number"><button>Save</button></form>`
          : nothing
      }
      ${isBlind ? nothing : html`<button type="button" class="quiet" @click=${skip}><kbd>S</kbd> Skip</button>`}${back}
      ${isBlind ? nothing : html`<a class="small" href="/runs/${row.run}" target="_blank">Every seat's vote</a>`}
    </div>`;
}

/** @param {string} heading @param {Reason | null} reason */
function reasonView(heading, reason) {
  if (!reason) return nothing;
  return html`<div class="stack tight"><h3>${heading}</h3><p dir="auto">${reason.text} <span class="muted small unwrapped">${shortName(reason.seat)}</span></p></div>`;
}

/** For a number, one key takes the jury's. @param {Progress} table @returns {(string | number)[]} */
function answersOf({ council }) {
  const own = state.view === "random" ? null : state.rows?.rows[0]?.answer;
  if (council.form === "number") return typeof own === "number" ? [own] : [];
  return council.options.length
    ? council.options.map(optionName)
    : Object.keys(AS_ANSWERS).slice(0, 2);
}

/** @param {Progress} table @param {TableRow["answer"]} answer */
export function inWords({ council }, answer) {
  if (answer === null) return "No answer";
  if (typeof answer === "number") return `${figure(answer)} ${council.unit ?? ""}`.trim();
  return (!council.options.length && AS_ANSWERS[answer]) || answer;
}

/** The next row shows at once, and the answers are saved in order. @param {string | number} answer */
function settle(answer) {
  const row = state.rows?.rows.shift();
  if (!row || !state.rows) return;
  state.rows.total -= 1;
  settled.push(row);
  save(row, answer);
}

function undo() {
  const row = settled.pop();
  if (!row || !state.rows) return;
  state.rows.rows.unshift(row);
  state.rows.total += 1;
  save(row, null);
}

/** Skipping the hard rows of a spot check would flatter the jury. */
function skip() {
  if (state.view === "random" || !state.rows?.rows.shift()) return;
  state.offset += 1;
  if (!state.rows.rows.length) saving.then(loadRows);
  redraw();
}

/** @param {TableRow} row @param {string | number | null} answer */
function save(row, answer) {
  const [path, random] = [`batches/${state.id}/rows/${row.row}`, state.view === "random"];
  const mine = saving.then(async () => {
    await attempt(state, () => api("PUT", path, { answer, random }));
    outdateFigures();
    if (state.problem) settled = settled.filter((other) => other !== row);
    if (state.problem || (mine === saving && !state.rows?.rows.length)) await loadRows();
  });
  saving = mine;
  redraw();
}
