/** The last few words of each seat that is still writing, for the tree. */
import { redraw } from "../lib/view.js";
import { run, wordsOf } from "./state.js";

const LENGTH = 48;
// SVG text is slow to lay out, so the more seats there are, the longer each line stays.
const HOLD_EACH_SEAT_MS = 6;
/** @type {Map<string, {words: string, until: number}>} */
const held = new Map();
let catchingUp = 0;

/** @param {import("../types.js").Voice} voice */
export function tail(voice) {
  if (voice.status !== "running") {
    held.delete(voice.id);
    return "";
  }
  const { text, thinking } = wordsOf(voice, voice.id);
  const words = (text || thinking)
    .slice(-LENGTH)
    .replace(/^\S*\s/, "")
    .replace(/\s+/g, " ");
  const [shown, now] = [held.get(voice.id), performance.now()];
  if (shown?.words === words) return words;
  const holdMs = HOLD_EACH_SEAT_MS * (run.record?.seats.length ?? 0);
  if (shown && now < shown.until) {
    clearTimeout(catchingUp);
    catchingUp = setTimeout(redraw, holdMs);
    return shown.words;
  }
  held.set(voice.id, { words, until: now + holdMs * (0.5 + Math.random() / 2) }); // out of step
  return words;
}
