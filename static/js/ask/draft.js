/** The question being written, its settings, and the server's preview of who would answer it. */
import { ApiError, api, asForm } from "../lib/api.js";
import { attempt, redraw } from "../lib/view.js";

/** @import { Document, Preview, Seat } from "../types.js" */

const PREVIEW_EVERY_CHARACTERS = 400;

/** Kept across visits. Research is not: it sends the question to a search engine. */
const REMEMBERED = {
  /** @type {string[]} */
  off: [],
  thrift: false,
  rounds: 1,
  budget_usd: 2,
};
/** The line-up and its settings, which this tab keeps from one question to the next. */
const LINE_UP = {
  mode: "vote",
  council: "",
  /** Null takes the council's own. @type {Partial<Seat>[] | null} */
  seats: null,
  /** @type {string | null} */
  chair: null,
  pace: "steady",
  style: "diff",
  gate: "most",
  judge: "synthesis",
  research: false,
  online_checks: false,
  fit_budget: false,
  /** @type {number | null} */
  max_tokens: null,
  /** @type {number | null} */
  temperature: null,
};
/** Kept across reloads of this tab. */
const UNSENT = {
  question: "",
  /** @type {Document[]} */
  documents: [],
  /** @type {{id: string, question: string} | null} */
  follows: null,
  /** Seats left out of this question alone. @type {string[]} */
  leftOut: [],
};

/** @type {typeof REMEMBERED & typeof LINE_UP & typeof UNSENT} */
export const draft = {
  ...structuredClone({ ...REMEMBERED, ...LINE_UP, ...UNSENT }),
  ...remembered(),
  ...JSON.parse(sessionStorage.getItem("unsent") ?? "{}"),
};
export const composer = {
  /** @type {Preview | null} */
  preview: null,
  /** @type {ApiError | null} */
  problem: null,
  busy: "",
  showsOptions: false,
};
let previewing = Promise.resolve();
let previewedLength = 0;

/** @param {Partial<typeof draft>} changes */
export function edit(changes) {
  const addressed = addressee();
  Object.assign(draft, changes);
  const pick = (/** @type {object} */ model) =>
    JSON.stringify(Object.fromEntries(Object.entries(draft).filter(([name]) => name in model)));
  const onlyTyped = Object.keys(changes).join() === "question" && addressed === addressee();
  if (!onlyTyped || Math.abs(draft.question.length - previewedLength) > PREVIEW_EVERY_CHARACTERS)
    refresh();
  redraw();
  // A pack's budget and rounds last only as long as the pack is chosen.
  localStorage.setItem(
    "choices",
    draft.council ? JSON.stringify({ ...remembered(), off: draft.off }) : pick(REMEMBERED),
  );
  try {
    sessionStorage.setItem("unsent", pick(draft.council ? draft : { ...LINE_UP, ...UNSENT }));
  } catch {
    composer.problem = new ApiError("This is too large to keep if the page is reloaded.");
  }
}

/** @param {string} mode @param {Partial<typeof draft>} changes */
export function setMode(mode, changes = {}) {
  const usual = draft.council ? { ...LINE_UP, ...remembered() } : {};
  edit({ ...usual, mode, council: "", seats: null, chair: null, ...changes });
}

/** @returns {typeof REMEMBERED} */
function remembered() {
  return { ...structuredClone(REMEMBERED), ...JSON.parse(localStorage.getItem("choices") ?? "{}") };
}

function addressee() {
  return draft.mode === "desk" && draft.question.startsWith("@") ? draft.question.slice(0, 80) : "";
}

/** Previews are fetched one after another, so that the last to arrive is the newest. */
export function refresh() {
  previewedLength = draft.question.length;
  previewing = previewing.then(() =>
    attempt(composer, async () => {
      composer.preview = await api("POST", "estimate", body());
    }),
  );
  return previewing;
}

/** @param {File[]} files */
export async function attach(files) {
  composer.busy = "Reading the document…";
  const failures = [];
  for (const file of files) {
    await attempt(composer, async () => {
      const added = await api("POST", "documents", asForm(file));
      edit({ documents: [...draft.documents, added] });
    });
    if (composer.problem) failures.push(composer.problem.message);
    await previewing;
  }
  composer.busy = "";
  if (failures.length) composer.problem = new ApiError(failures.join(" "));
  redraw();
}

/** Starts a run with exactly the seats that the preview shows. @returns {Promise<string | undefined>} its id */
export async function submit() {
  if (composer.busy) return undefined;
  composer.busy = "Asking…";
  await previewing;
  let id;
  await attempt(composer, async () => {
    if (!draft.question.trim()) throw new ApiError("Type a question or a claim first.");
    const shown = composer.preview?.problem ? undefined : composer.preview?.record.council;
    const seats = shown?.seats.map(({ id: _, searches: __, ...seat }) => seat);
    ({ id } = await api("POST", "runs", {
      ...body(),
      ...(shown && { seats, chair: shown.chair?.model }),
    }));
    const chatting = draft.mode === "parallel" && composer.preview?.record.seats.length === 1;
    const follows = chatting && id ? { id, question: draft.question.slice(0, 200) } : null;
    edit({ ...structuredClone(UNSENT), follows });
  });
  composer.busy = "";
  redraw();
  return id;
}

function body() {
  const { off, leftOut, follows, council, ...fields } = draft;
  return {
    ...fields,
    council: council || null,
    online_checks: draft.mode === "desk" && draft.online_checks,
    fit_budget: draft.mode !== "vote" && draft.fit_budget,
    without: [...off, ...leftOut],
    follows: follows?.id,
  };
}
