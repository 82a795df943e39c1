/** The table that is open, or the list of them. */
import { api, asProblem } from "../lib/api.js";
import { attempt, redraw } from "../lib/view.js";

/** @import { Progress, Quality, TableRows } from "../types.js" */

export const PAGE = 25;
const FIGURES_MS = 8000; // they take longer to work out than the progress does

export const state = {
  id: "",
  /** @type {Progress[]} */
  tables: [],
  /** @type {Progress | null} */
  table: null,
  view: "all",
  offset: 0,
  /** @type {TableRows | null} */
  rows: null,
  /** @type {Quality | null} */
  quality: null,
  /** How many rows wait for a person. */
  doubtful: 0,
  /** @type {Error | null} of an action */
  problem: null,
  /** @type {Error | null} of loading */
  trouble: null,
};
let figures = { of: "", at: 0 };

/** Shows what the address names. */
export function follow() {
  const id = location.pathname.split("/")[2] ?? "";
  Object.assign(state, { id, table: null, rows: null, quality: null, view: "all", offset: 0 });
  state.doubtful = 0;
  figures = { of: "", at: 0 };
  return refresh();
}

/** The file stays chosen, so that going back lets its question be changed. @param {string} id */
export function open(id) {
  history.pushState(null, "", id ? `/tables/${id}` : "/tables");
  scrollTo(0, 0);
  return follow();
}

export async function refresh() {
  const { id, table: before } = state;
  try {
    if (id) {
      const rows = before ? null : loadRows();
      const table = await api("GET", `batches/${id}`);
      if (id !== state.id) return;
      state.table = table;
      redraw();
      const isNews = before && (table.cost_usd !== before.cost_usd || table.done !== before.done);
      await (isNews && (state.view === "all" || !state.rows?.rows.length) ? loadRows() : rows);
      await loadFigures(table);
    } else ({ batches: state.tables } = await api("GET", "batches"));
    state.trouble = null;
  } catch (error) {
    state.trouble = asProblem(error);
  }
  redraw();
}

export async function loadRows() {
  const { id, view, offset } = state;
  const query = `view=${view}&offset=${offset}&limit=${PAGE}`;
  const rows = await api("GET", `batches/${id}/rows?${query}`).catch((error) => {
    state.trouble = asProblem(error);
    return null;
  });
  if (id === state.id && view === state.view && offset === state.offset) state.rows = rows;
  redraw();
}

export function outdateFigures() {
  figures.of = "";
}

/** @param {Progress} table */
async function loadFigures({ id, status, done, incomplete }) {
  const of = `${status} ${done} ${incomplete}`;
  if (of === figures.of || (status === "running" && Date.now() < figures.at + FIGURES_MS)) return;
  figures = { of, at: Date.now() };
  const quality = await api("GET", `batches/${id}/quality`);
  if (id === state.id) state.quality = quality;
  redraw();
  const { total } = await api("GET", `batches/${id}/rows?view=doubtful&limit=1`);
  if (id === state.id) state.doubtful = total;
}

/** @param {string} action @param {object} [body] */
export function send(action, body) {
  return attempt(state, async () => {
    state.table = await api("POST", `batches/${state.id}/${action}`, body);
    await loadRows();
  });
}
