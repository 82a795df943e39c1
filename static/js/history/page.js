/** Earlier runs: search, open, delete and import. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { deletion, fileButton, inputOf, isDoomed } from "../lib/controls.js";
import { counted, dollars, when } from "../lib/format.js";
import { sign, toneOfListed } from "../lib/legend.js";
import { attempt, mount, problemNotice } from "../lib/view.js";

/** @import { Holder, Listed, ListedCheck } from "../types.js" */

const PAGE = 50;
const query = new URLSearchParams(location.search);
const state = {
  search: query.get("q") ?? "",
  /** @type {Listed[] | null} */
  runs: null,
  /** @type {ListedCheck[]} */
  checks: [],
  more: false,
  /** For each run whose Delete was pressed, the runs that hold a copy. @type {Map<string, Holder[]>} */
  copies: new Map(),
  /** Those that still hold a copy of the run last deleted. @type {Holder[]} */
  heldBy: [],
  /** @type {Error | null} */
  problem: null,
};

/** @param {Listed[]} kept the rows that the new page goes after */
function load(kept = []) {
  const { search } = state;
  return attempt(state, async () => {
    const { runs } = await api(
      "GET",
      `runs?${new URLSearchParams({ q: search })}&threads=true&limit=${PAGE}&offset=${kept.length}`,
    );
    const { checks } = await api("GET", `checks?${new URLSearchParams({ q: search })}`);
    if (search === state.search)
      Object.assign(state, { checks, runs: [...kept, ...runs], more: runs.length === PAGE });
  });
}

/** @param {Event} event */
function search(event) {
  state.search = inputOf(event).value;
  query.set("q", state.search);
  history.replaceState(null, "", `?${query}`);
  load();
}

/** @param {Listed} run */
function remove({ id, conversation }) {
  attempt(state, async () => {
    state.heldBy = (
      await api("DELETE", `runs/${id}${conversation ? "/thread" : ""}`)
    ).still_held_by;
    state.copies.clear();
    state.runs = state.runs?.filter((run) => run.id !== id) ?? null;
  });
}

/** @param {string} id */
function copiesOf(id) {
  if (!state.copies.has(id)) {
    state.copies.set(id, []);
    attempt(state, async () => state.copies.set(id, (await api("GET", `runs/${id}/copies`)).runs));
  }
  return state.copies.get(id) ?? [];
}

/** @param {string} words @param {Holder[]} holders */
function heldNotice(words, holders) {
  if (!holders.length) return nothing;
  return html`<div class="notice held" role="status">${words}
    <ul class="plain">${holders.map(({ id, question }) => html`<li><a href="/runs/${id}" dir="auto">${question}</a></li>`)}</ul>
  </div>`;
}

/** @param {File[]} files */
function importRun([file]) {
  attempt(state, async () =>
    location.assign(`/runs/${(await api("POST", "runs/import", file)).id}#replay`),
  );
}

/** @param {Listed} run */
function row(run) {
  const [tone, { conversation }] = [toneOfListed(run), run];
  const cost = (conversation ?? run).cost_usd;
  const facts = [
    when(run.created_at),
    cost && dollars(cost),
    conversation ? counted(conversation.turns, "turn") : run.follows && "a follow-up",
    run.truth !== null && `turned out ${run.truth}`,
  ];
  return html`<li data-tone=${tone}>
    ${sign(tone)}
    <div class="grow">
      <a class="title" dir="auto" href="/runs/${run.id}">${(conversation ?? run).title}</a>
      ${conversation && conversation.title !== run.title ? html`<p class="small last-line" dir="auto">… ${run.title}</p>` : nothing}
      <p class="muted small"><span class="toned">${run.outcome}</span> · ${facts.filter(Boolean).join(" · ")}</p>
      ${isDoomed(run.id) ? doomNotice(run) : nothing}
    </div>
    ${deletion((conversation ?? run).title, () => remove(run), run.id)}
  </li>`;
}

/** @param {Listed} run */
function doomNotice({ id, conversation }) {
  if (conversation)
    return html`<p class="notice held" role="status">All of its ${conversation.turns} turns will be deleted.</p>`;
  return heldNotice(
    "Its question, and any documents that were passed on, will stay in:",
    copiesOf(id),
  );
}

/** @param {ListedCheck} check */
function checkRow({ id, title, outcome, created_at, cost_usd }) {
  const remove = () =>
    attempt(state, async () => {
      await api("DELETE", `checks/${id}`);
      state.checks = state.checks.filter((check) => check.id !== id);
    });
  return html`<li data-tone="done">
    ${sign("done")}
    <div class="grow">
      <a class="title" dir="auto" href="/checks/${id}">${title}</a>
      <p class="muted small"><span class="toned">Check</span> · ${outcome.replace(/\.$/, "")} · ${when(created_at)} · ${dollars(cost_usd)}</p>
    </div>
    ${deletion(title, remove, id)}
  </li>`;
}

/** Runs come a page at a time, so a check waits until the runs of its day are there. */
function rows() {
  const runs = state.runs ?? [];
  const oldest = state.more ? (runs.at(-1)?.created_at ?? 0) : 0;
  return [...runs, ...state.checks.filter(({ created_at }) => created_at >= oldest)]
    .sort((a, b) => b.created_at - a.created_at)
    .map((each) => ("mode" in each ? row(each) : checkRow(each)));
}

function view() {
  const { runs } = state;
  const all = rows();
  const empty = state.search
    ? "No question holds all of those words."
    : html`Nothing yet. <a href="/">Ask the first question.</a>`;
  return html`<div class="stack sheet">
    <h1>History</h1>
    <p class="muted">Your questions and checked drafts. Labelled tables are under <a href="/tables">Tables</a>.</p>
    <div class="row">
      <input class="grow" type="search" aria-label="Search the history" placeholder="Search questions" .value=${state.search} @input=${search}>
      ${fileButton("Import a JSON export", ".json,application/json", importRun)}
    </div>
    ${problemNotice(state.problem)}
    ${heldNotice("It is deleted. To remove its question and documents everywhere, delete these too:", state.heldBy)}
    ${all.length ? html`<ul class="card plain list">${all}</ul>` : runs ? html`<p class="card empty muted">${empty}</p>` : nothing}
    ${state.more ? html`<button type="button" @click=${() => load(runs ?? [])}>Show more</button>` : nothing}
  </div>`;
}

document.title = "History · Consensus";
mount(view);
load();
