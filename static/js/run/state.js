/** The run on screen, kept up to date from the server's frames. */
import { api, follow, pay } from "../lib/api.js";
import { attempt, redraw } from "../lib/view.js";
import { loadMarks } from "./marks.js";
import { loadPrices } from "./paid.js";
import { recount } from "./weights.js";

/** @import { ApiError } from "../lib/api.js" */
/** @import { Frame, Hindsight, Prices, RunRecord, Transcript } from "../types.js" */

const blank = () => ({
  id: "",
  /** @type {RunRecord | null} */
  record: null,
  /** The record under the sliders' weights. @type {RunRecord | null} */
  recount: null,
  /** @type {Record<string, number> | null} */
  weights: null,
  triedWeights: false,
  /** The opposite question as the user has edited it. @type {string | null} */
  opposite: null,
  showsWholeQuestion: false,
  /** @type {Map<string, {text: string, thinking: string}>} */
  words: new Map(),
  /** @type {Transcript | null} */
  transcript: null,
  /** The other turns that the user has opened or folded, by id. @type {Map<string, boolean>} */
  unfolded: new Map(),
  /** @type {string | null} */
  seat: null,
  /** @type {Hindsight | null} */
  hindsight: null,
  /** Why a mark was not saved or loaded. @type {ApiError | null} */
  unmarked: null,
  /** The passage of the claims grid that is being shown. @type {{seat: string, passage: string} | null} */
  cited: null,
  /** The round chosen by the user; 0 follows the latest. */
  round: 0,
  replaying: false,
  /** Null until the record on screen has been priced. @type {Prices | null} */
  prices: null,
  /** An action has been sent, and the record on screen is still the one from before it. */
  acting: false,
  /** @type {ApiError | null} */
  problem: null,
  /** The last request, to send again with a higher budget. @type {[string, object] | null} */
  lastAction: null,
});
export const run = blank();
let stopFollowing = () => {};
let drawing = 0;

export function close() {
  stopFollowing();
  Object.assign(run, blank());
  redraw();
}

/** @param {string} id */
export function open(id, { replay = false } = {}) {
  if (id !== run.id) close();
  stopFollowing();
  Object.assign(run, { id, replaying: replay, round: 0, recount: null }, kept(id));
  if (replay) run.words.clear();
  const onTrouble = (/** @type {ApiError | null} */ problem) => {
    run.problem = problem;
    if (problem) run.acting = false;
    redraw();
  };
  stopFollowing = follow(id, { replay, onFrame, onTrouble });
  loadTranscript();
}

async function loadTranscript() {
  const { id } = run;
  // If the run can't be read, its stream says why.
  const transcript = await api("GET", `runs/${id}/transcript`).catch(() => run.transcript);
  if (run.id === id) run.transcript = transcript;
  redraw();
}

/** @param {Frame} frame */
function onFrame({ record, words }) {
  if (record && record.status !== "running" && run.record?.status === "running") loadTranscript();
  const news = record && (record.verdict !== run.record?.verdict || record.status !== "running");
  if (record)
    Object.assign(run, { record: { ...run.record, ...record }, acting: false, prices: null });
  if (news && (record.verdict || record.status !== "running")) loadMarks();
  if (record && record.status !== "running") {
    run.replaying = false;
    recount();
    loadPrices();
  }
  for (const { key, text, thinking, append } of words) {
    const before = (append && run.words.get(key.join())) || { text: "", thinking: "" };
    run.words.set(key.join(), { text: before.text + text, thinking: before.thinking + thinking });
  }
  // Frames that arrive together are drawn once.
  cancelAnimationFrame(drawing);
  drawing = requestAnimationFrame(redraw);
}

/** Makes the views speak of a whole record, with no server to follow. @param {RunRecord} record */
export function hold(record) {
  const counting = record.calls.filter(({ superseded_at }) => !superseded_at);
  const words = new Map(counting.map((call) => [[call.stage, call.round, call.seat].join(), call]));
  Object.assign(run, blank(), { id: record.id, record, words });
}

/** Changes what the user is trying out on this run, which a reload must not lose.
 * @param {Partial<Pick<typeof run, "weights" | "opposite">>} changes */
export function keep(changes) {
  Object.assign(run, changes);
  sessionStorage.setItem(`run ${run.id}`, JSON.stringify({ ...kept(run.id), ...changes }));
}

/** @param {string} id */
function kept(id) {
  return JSON.parse(sessionStorage.getItem(`run ${id}`) ?? "{}");
}

/** @param {string} id */
export function nameOf(id) {
  return run.record?.seats.find((seat) => seat.id === id)?.name ?? "Chair";
}

/** Posts to the run, and follows what comes of it. @param {string} action @param {object} [body] */
export async function act(action, body = {}) {
  if (run.acting) return;
  const { id } = run;
  Object.assign(run, { acting: true, lastAction: [action, body] });
  await attempt(run, async () => {
    const next = await pay(`runs/${id}/${action}`, body);
    if (id !== run.id) return;
    if (next.id !== id) history.pushState(null, "", `/runs/${next.id}`);
    open(next.id);
  });
  if (run.problem) run.acting = false;
}

export function cancel() {
  return attempt(run, () => api("POST", `runs/${run.id}/cancel`));
}

/** @param {string | null} seat */
export function select(seat) {
  if (!run.record) return;
  const before = run.seat;
  run.seat = seat === before ? null : seat;
  redraw();
  queueMicrotask(() => {
    /** @type {HTMLElement | null} */
    const card = document.querySelector(".seat-card");
    card?.scrollIntoView({ block: "nearest" });
    if (card && !before) card.focus({ preventScroll: true });
    /** @type {SVGElement | null} */
    const inTheTree = document.querySelector(`[data-seat="${CSS.escape(before ?? "")}"]`);
    if (!card) inTheTree?.focus();
  });
}

export function shownRecord() {
  return run.recount ?? run.record;
}

/** @param {RunRecord} record */
export function shownRound({ rounds }) {
  return rounds[run.round - 1] ?? rounds[rounds.length - 1];
}

/** @param {{stage: string, round: number}} call @param {string} seat */
export function wordsOf({ stage, round }, seat) {
  return run.words.get([stage, round, seat].join()) ?? { text: "", thinking: "" };
}
