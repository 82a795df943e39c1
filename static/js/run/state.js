/** The run on screen, kept up to date from the server's frames. */
import { api, follow } from "../lib/api.js";
import { attempt, redraw } from "../lib/view.js";

/** @import { ApiError } from "../lib/api.js" */
/** @import { Frame, Hindsight, Listed, RunRecord } from "../types.js" */

const blank = () => ({
  id: "",
  /** @type {RunRecord | null} */
  record: null,
  /** The record under the sliders' weights. @type {RunRecord | null} */
  recount: null,
  /** @type {Record<string, number> | null} */
  weights: null,
  /** @type {Map<string, {text: string, thinking: string}>} */
  words: new Map(),
  /** @type {Listed[]} */
  followUps: [],
  /** @type {string | null} */
  seat: null,
  /** @type {Hindsight | null} */
  hindsight: null,
  /** The passage of the claims grid that is being shown. @type {{seat: string, passage: string} | null} */
  cited: null,
  /** The round chosen by the user; 0 follows the latest. */
  round: 0,
  replaying: false,
  /** @type {ApiError | null} */
  problem: null,
  /** The last request, to send again with a higher budget. @type {[string, object] | null} */
  lastAction: null,
});
export const run = blank();
let stopFollowing = () => {};
let recounting = false;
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
  Object.assign(run, { id, replaying: replay, round: 0, recount: null, weights: null });
  if (replay) run.words.clear();
  const onTrouble = (/** @type {ApiError | null} */ problem) => {
    run.problem = problem;
    redraw();
  };
  stopFollowing = follow(id, { replay, onFrame, onTrouble });
  api("GET", `runs?follows=${id}`).then(({ runs }) => {
    if (run.id === id) run.followUps = runs;
    redraw();
  }, onTrouble);
}

/** @param {Frame} frame */
function onFrame({ record, words }) {
  const news = record && (record.verdict !== run.record?.verdict || record.status !== "running");
  if (record) run.record = { ...run.record, ...record };
  if (news && (record.verdict || record.status !== "running")) mark();
  if (record && record.status !== "running") run.replaying = false;
  for (const { key, text, thinking, append } of words) {
    const before = (append && run.words.get(key.join())) || { text: "", thinking: "" };
    run.words.set(key.join(), { text: before.text + text, thinking: before.thinking + thinking });
  }
  // Frames that arrive together are drawn once.
  cancelAnimationFrame(drawing);
  drawing = requestAnimationFrame(redraw);
}

/** Fetches what the user has said of the run, after making any changes to it. @param {object} [changes] */
export function mark(changes) {
  const { id } = run;
  return attempt(run, async () => {
    const hindsight = await api(changes ? "PATCH" : "GET", `runs/${id}/marks`, changes);
    if (id === run.id) run.hindsight = hindsight;
  });
}

/** @param {string} id */
export function nameOf(id) {
  return run.record?.seats.find((seat) => seat.id === id)?.name ?? "Chair";
}

/** Posts to the run, and follows what comes of it. @param {string} action @param {object} [body] */
export function act(action, body = {}) {
  run.lastAction = [action, body];
  const { id } = run;
  return attempt(run, async () => {
    const next = await api("POST", `runs/${id}/${action}`, body);
    if (action === "cancel" || id !== run.id) return;
    if (next.id !== id) history.pushState(null, "", `/runs/${next.id}`);
    open(next.id);
  });
}

/** Keeps one recount in flight, so that a dragged slider never shows a stale one last.
 * @param {Record<string, number> | null} weights */
export function reweigh(weights) {
  run.weights = weights;
  if (!weights) run.recount = null;
  redraw();
  if (recounting || !weights) return;
  recounting = true;
  attempt(run, async () => {
    const recount = await api("POST", `runs/${run.id}/recount`, { weights });
    if (run.weights) run.recount = recount;
  }).then(() => {
    recounting = false;
    if (run.weights !== weights) reweigh(run.weights);
  });
}

/** @param {string | null} seat */
export function select(seat) {
  if (!run.record) return;
  run.seat = seat === run.seat ? null : seat;
  redraw();
  queueMicrotask(() => document.querySelector(".seat-card")?.scrollIntoView({ block: "nearest" }));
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
