/** The legend. Each state has a sign as well as a colour, so that colour is never the only cue. */
import { html, nothing, svg } from "lit-html";

export const LEGEND = {
  AGREE: "Agrees",
  DISAGREE: "Disagrees",
  PARTIAL: "Partly true",
  SPLIT: "Split",
  ABSTAIN: "Abstains",
  failed: "Failed, no vote",
};

/** From one end of a bar to the other. Whatever was not cast goes before the last. */
/** To a yes-or-no question. @type {Record<string, string>} */
export const AS_ANSWERS = { AGREE: "Yes", DISAGREE: "No", PARTIAL: "Partly" };

const STANCES = ["AGREE", "PARTIAL", "DISAGREE"];

const TICK = "M-4.5 0.3l3 3.2l6-6.8";
const CROSS = "M-3.7-3.7l7.4 7.4M3.7-3.7l-7.4 7.4";
const WAVE = "M-5 1q2.5-5 5-1t5-1";

/** Paths for a disc of radius 10. @type {Record<string, string>} */
export const MARKS = {
  good: TICK,
  bad: CROSS,
  mixed: WAVE,
  AGREE: TICK,
  DISAGREE: CROSS,
  PARTIAL: WAVE,
  SPLIT: "M0 5v-4l-4-5M0 1l4-5",
  TIE: "M-4-2.2h8M-4 2.2h8",
  estimate: "M0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z",
  ABSTAIN: "M-4 0h8",
  NO_QUORUM: "M-6 6l12-12",
  failed: "M0-4.5v4.7M0 4.4v0.1",
  cancelled: "M-2.2-3.5v7M2.2-3.5v7",
  running: "M-4.2 0h0.1M0 0h0.1M4.2 0h0.1",
  done: "M-4-3.5h8M-4 0h8M-4 3.5h4",
};

/** @param {string} tone */
export function isDecided(tone) {
  const named = [...STANCES, "good", "bad", "mixed", "SPLIT", "TIE", "estimate", "done"];
  return named.includes(tone) || tone.startsWith("option:");
}

/** An option's tone is `option:PLACE:LETTER`, and the letter is its mark. @param {string} tone */
export function letterOf(tone) {
  return tone.split(":")[2] ?? "";
}

/** @param {string} uncast the tone of whatever took no side */
export function barOrder(uncast) {
  return STANCES.toSpliced(-1, 0, uncast);
}

/** @param {string | null} stance @param {boolean} split @param {string} otherwise */
export function toneOf(stance, split, otherwise) {
  return stance === "PARTIAL" && split ? "SPLIT" : (stance ?? otherwise);
}

/** @param {import("../types.js").Listed} run */
export function toneOfListed({ status, tone, split }) {
  const otherwise = { finished: "done", interrupted: "cancelled" }[status] ?? status;
  return toneOf(status === "finished" ? tone : null, split, otherwise);
}

/** @param {string} tone */
export function sign(tone) {
  return html`<svg class="sign ${isDecided(tone) ? "decided" : ""}" data-tone=${tone} viewBox="-11 -11 22 22" aria-hidden="true">
    <circle class="disc" r="10"/><path class="mark" d=${MARKS[tone] ?? ""}/>${letterOf(tone) ? svg`<text class="letter" dy="0.36em">${letterOf(tone)}</text>` : nothing}
  </svg>`;
}
