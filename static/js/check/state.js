/** The check on screen, kept up to date while it runs, and the vote of the selected claim. */
import { api, follow } from "../lib/api.js";
import { attempt, redraw } from "../lib/view.js";
import { isDoubtful } from "./draft.js";

/** @import { CheckResult, RunRecord } from "../types.js" */

const LEAST_PAUSE_MS = 300;
const IDLE_SHARE = 5; // a long draft is asked for less often, so that the page stays responsive

export const state = {
  id: location.pathname.match(/^\/checks\/([^/]+)/)?.[1] ?? "",
  /** @type {CheckResult | null} */
  check: null,
  /** The place of the selected sentence. @type {number | null} */
  selected: null,
  /** The run whose tree is shown. */
  run: "",
  /** @type {RunRecord | null} */
  record: null,
  /** @type {Error | null} */
  problem: null,
};
let stopFollowing = () => {};
let timer = 0;
/** Requests go one after another, so that the last to arrive is the newest. @type {Promise<unknown>} */
let requests = Promise.resolve();

/** Sends a request about the check, whose answer is the check as it then stands.
 * @param {string} method @param {string} action @param {() => object | undefined} body */
export function send(method = "GET", action = "", body = () => undefined) {
  const ask = async () => {
    const began = performance.now();
    try {
      state.check = await api(method, `checks/${state.id}${action}`, body());
      if (!state.run && state.selected !== null) select(state.selected);
    } finally {
      clearTimeout(timer);
      const pause = Math.max(LEAST_PAUSE_MS, IDLE_SHARE * (performance.now() - began));
      if (state.check?.status === "running") timer = setTimeout(send, pause);
    }
  };
  requests = requests.then(() => attempt(state, ask));
  return requests;
}

/** @param {number} place */
export function claimsAt(place) {
  return state.check?.claims.filter(({ sentence }) => sentence === place) ?? [];
}

/** @param {number | null} place */
export function select(place) {
  state.selected = place;
  const voted = place === null ? [] : claimsAt(place).filter(({ run }) => run);
  showTree((voted.find(({ mark }) => isDoubtful(mark)) ?? voted[0])?.run ?? "");
}

/** @param {string} run */
export function showTree(run) {
  redraw();
  if (run === state.run) return;
  stopFollowing();
  Object.assign(state, { run, record: null });
  if (!run) return;
  const onFrame = (/** @type {import("../types.js").Frame} */ { record }) => {
    if (!record) return;
    state.record = { ...state.record, ...record };
    redraw();
  };
  stopFollowing = follow(run, { replay: false, onFrame, onTrouble: () => {} });
}

/** Selects a sentence, and brings it into view. @param {number} place */
export function goTo(place) {
  select(place);
  queueMicrotask(() => {
    const sentence = /** @type {HTMLElement | null} */ (
      document.querySelector(`[data-place="${place}"]`)
    );
    sentence?.focus({ preventScroll: true });
    sentence?.scrollIntoView({ block: "center" });
  });
}

/** To the next sentence in that direction, round the end if need be. @param {number} direction */
export function step(direction, { anyMark = false } = {}) {
  const sentences = state.check?.sentences ?? [];
  const places = [...sentences.keys()].filter(
    (place) => anyMark || isDoubtful(sentences[place].mark),
  );
  if (direction < 0) places.reverse();
  const { selected } = state;
  const next =
    places.find((place) => selected === null || direction * (place - selected) > 0) ?? places[0];
  if (next !== undefined) goTo(next);
}
