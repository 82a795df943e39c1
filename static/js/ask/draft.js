/** The question being written, its settings, and the server's preview of who would answer it. */

import { ApiError, api, asProblem } from "../lib/api.js";
import { asFields, hasTooFewOptions } from "../lib/forms.js";
import { MODES } from "../lib/modes.js";
import { redraw } from "../lib/view.js";

/** @import { Document, Preview, RunRecord, Seat, View } from "../types.js" */
/** @typedef {Partial<RunRecord["council"]> & {fit_budget?: boolean}} Options */
/**
 * @typedef {object} Followed
 * @property {string} id
 * @property {string} question
 * @property {Document[]} documents
 * @property {boolean} chat
 * @property {boolean} [replaced] the question takes that run's place, and follows what it followed
 * @property {boolean} [passing] it holds only while its conversation is on screen
 */
/** @typedef {{question: string, documents: Document[], follows: Followed | null}} Written */

const PREVIEW_EVERY_CHARACTERS = 400;
/** Kept across visits. Research is not: it sends the question to a search engine. */
const REMEMBERED = ["off", "thrift", "rounds"];
/** Who sits, which this tab keeps from one question to the next. */
const LINE_UP = {
  council: "",
  /** The council is one of the user's packs, which brings settings of its own. */
  ownPack: false,
  /** Null takes the council's own. @type {Partial<Seat>[] | null} */
  seats: null,
  /** @type {string | null} */
  chair: null,
};
const UNSENT = {
  question: "",
  /** @type {Document[]} */
  documents: [],
  /** @type {Followed | null} */
  follows: null,
  /** What the attached folders leave out. @type {import("../types.js").LeftOut[]} */
  skipped: [],
  /** Empty leaves it to the pack, or else to be found. */
  form: "",
  /** @type {import("../lib/forms.js").Row[]} */
  choices: [],
  unit: "",
  /** Seats left out of this question alone. @type {string[]} */
  leftOut: [],
};
const START = {
  mode: "vote",
  /** @type {string[]} */
  off: [],
  /** Only those that the user changed. The server knows the rest. @type {Options} */
  options: {},
  /** Every model that Settings has seated since the seats were last edited. @type {string[]} */
  court: [],
  /** What was in the box when something else was put there. @type {Written[]} */
  setAside: [],
  ...LINE_UP,
  ...UNSENT,
};

/** @type {typeof START} */
export const draft = { ...START };
export const composer = {
  /** @type {Preview | null} */
  preview: null,
  /** Why there is no preview of the draft as it stands. @type {ApiError | null} */
  refusal: null,
  /** The edited line-up's models that Settings no longer seats. @type {string[]} */
  unseated: [],
  /** @type {ApiError | null} */
  problem: null,
  busy: "",
  showsOptions: false,
  /** The name of the document or folder whose contents are shown. */
  opened: "",
  /** The address being typed, or null while its box is folded. @type {string | null} */
  link: null,
};
let previewing = Promise.resolve();
let previewedLength = 0;
/** The last question that was put in the box rather than typed. */
let given = "";

/** Takes up what this tab held before it was reloaded. */
export function restore() {
  for (const key of ["draft", "attached"])
    Object.assign(draft, JSON.parse(sessionStorage.getItem(key) ?? "{}"));
  const { off = [], ...habits } = remembered();
  draft.off = off;
  if (!draft.ownPack) draft.options = { ...draft.options, ...habits };
}

/** @param {Partial<typeof draft>} changes */
export function edit(changes) {
  const addressed = addressee();
  if ("seats" in changes) {
    draft.court = [];
    composer.unseated = [];
  }
  Object.assign(draft, changes);
  if (changes.off) remember({ off: changes.off });
  composer.problem = null;
  keep(Object.keys(changes));
  const onlyTyped = Object.keys(changes).join() === "question" && addressed === addressee();
  if (!onlyTyped || Math.abs(draft.question.length - previewedLength) > PREVIEW_EVERY_CHARACTERS)
    refresh();
  redraw();
}

/** An option as it would be used: the user's, or else the server's.
 * @template {keyof RunRecord["council"]} Name @param {Name} name */
export function option(name) {
  return draft.options[name] ?? composer.preview?.record.council[name];
}

/** @param {Options} changes one that is undefined goes back to the server's */
export function setOptions(changes) {
  if (!draft.ownPack) remember(changes);
  edit({ options: { ...draft.options, ...changes } });
}

/** Seats a mode's usual line-up, or the one in `changes`. A pack's settings come and go with it.
 * @param {string} mode @param {Partial<typeof draft>} changes */
export function setMode(mode, changes = {}) {
  const { off: _, ...usual } = remembered();
  const options = changes.ownPack ? {} : draft.ownPack ? usual : draft.options;
  // A follow-up goes to the models that it follows, so a chat would leave one seat to vote.
  const follows = draft.follows?.chat ? null : draft.follows;
  edit({ ...LINE_UP, mode, options, follows, ...changes });
}

/** Empties the box once its question is asked. @param {Followed | null} follows */
export function clear(follows) {
  composer.opened = "";
  edit({ ...UNSENT, follows, options: { ...draft.options, budget_usd: undefined } });
}

/** Puts another question in the box, and sets aside whatever the user had there.
 * @param {Partial<Written>} written */
export function replaceQuestion(written) {
  const { question, documents, follows, setAside } = draft;
  const losesText = question.trim() && ![given, written.question].includes(question);
  const losesDocuments =
    written.documents && documents.some((each) => !holds(written.documents ?? [], each));
  const lost = losesText || losesDocuments ? [{ question, documents, follows }] : [];
  given = written.question ?? "";
  edit({ ...written, setAside: [...setAside, ...lost] });
  document.getElementById("question")?.focus();
}

/** @param {Written} written one that was set aside */
export function bringBack(written) {
  draft.setAside = draft.setAside.filter((other) => other !== written);
  replaceQuestion(written);
  given = "";
}

/** @param {Document[]} documents @param {Document} wanted */
export function holds(documents, wanted) {
  return documents.some(
    ({ name, text, images }) =>
      name === wanted.name && text === wanted.text && images?.[0].data === wanted.images?.[0].data,
  );
}

/** What a follow-up to a run carries.
 * @param {Pick<RunRecord, "id" | "question" | "mode" | "seats"> & {documents: Document[]}} record @returns {Followed} */
export function followed({ id, question, documents, mode, seats }) {
  const chat = !MODES[mode].votes && !MODES[mode].chaired && seats.length === 1;
  return { id, question: question.slice(0, 200), documents, chat };
}

/** Every document that would be sent: those that a follow-up carries, and then the new ones. */
export function allDocuments() {
  const carried = draft.follows?.documents ?? [];
  return [...carried, ...draft.documents.filter((each) => !holds(carried, each))];
}

/** The edited line-up, less the models that have since been removed in Settings. */
export function editedSeats() {
  return draft.seats?.filter(({ model }) => !composer.unseated.includes(model ?? ""));
}

/** Whether it is a choice that has too few options so far. */
export function lacksOptions() {
  return MODES[draft.mode].votes && hasTooFewOptions(draft);
}

/** The draft as a request. */
export function body() {
  return {
    ...draft.options,
    ...(MODES[draft.mode].votes && !lacksOptions() && { usual_form: "auto", ...asFields(draft) }),
    ...(!MODES[draft.mode].options.includes("online_checks") && { online_checks: false }),
    ...(MODES[draft.mode].votes && { fit_budget: false }),
    mode: draft.mode,
    council: draft.council || null,
    seats: editedSeats(),
    chair: draft.chair,
    without: [...draft.off, ...draft.leftOut],
    question: draft.question,
    documents: allDocuments(),
    carry_documents: false,
    [draft.follows?.replaced ? "in_place_of" : "follows"]: draft.follows?.id,
  };
}

/** Previews are fetched one after another, so that the last to arrive is the newest. */
export function refresh() {
  previewedLength = draft.question.length;
  previewing = previewing.then(async () => {
    try {
      if (draft.seats) await noteUnseated();
      composer.preview = await api("POST", "estimate", body());
      composer.refusal = null;
    } catch (error) {
      composer.refusal = asProblem(error);
    }
    redraw();
  });
  return previewing;
}

/** Waits for the previews that are on their way. */
export function previewed() {
  return previewing;
}

async function noteUnseated() {
  /** @type {View} */
  const settings = await api("GET", "settings");
  const court = new Set(settings.seats.map(({ model }) => model));
  const edited = new Set(draft.seats?.map(({ model }) => model));
  draft.court = [...court.union(new Set(draft.court))];
  composer.unseated = draft.court.filter((model) => edited.has(model) && !court.has(model));
  keep();
  if (editedSeats()?.length === 0) throw new ApiError("No seat of this line-up is left to ask.");
}

/** What is typed is kept apart from what is attached, which may be too large to keep.
 * @param {string[]} changed */
function keep(changed = []) {
  const { documents, follows, setAside, skipped, ...typed } = draft;
  const attached = { documents, follows, setAside, skipped };
  try {
    sessionStorage.setItem("draft", JSON.stringify(typed));
    if (!changed.some((name) => name in attached)) return;
    sessionStorage.removeItem("attached");
    sessionStorage.setItem("attached", JSON.stringify(attached));
  } catch {
    // An open conversation is followed afresh after a reload.
    if (documents.length || !follows?.passing)
      composer.problem = new ApiError("This is too large to keep if the page is reloaded.");
  }
}

/** @returns {{off?: string[], thrift?: boolean, rounds?: number}} */
function remembered() {
  const stored = Object.entries(JSON.parse(localStorage.getItem("choices") ?? "{}"));
  return Object.fromEntries(stored.filter(([name]) => REMEMBERED.includes(name)));
}

/** Writes only what changed, as another tab may have changed the rest. @param {object} changes */
function remember(changes) {
  localStorage.setItem("choices", JSON.stringify({ ...remembered(), ...changes }, REMEMBERED));
}

function addressee() {
  return MODES[draft.mode].addressable && draft.question.startsWith("@")
    ? draft.question.slice(0, 80)
    : "";
}
