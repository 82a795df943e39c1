/** The main screen: the question box, the tree, and what stands beside it. */
import { html, nothing } from "lit-html";
import { avatarOf, loadCatalogue } from "../lib/catalogue.js";
import { mount, problemNotice } from "../lib/view.js";
import { goOnFrom, understoodView } from "../run/actions.js";
import { deliberationView } from "../run/deliberation.js";
import { estimatesPlot } from "../run/estimates.js";
import { exportsView } from "../run/exports.js";
import { runHeading } from "../run/heading.js";
import { loadMarks } from "../run/marks.js";
import { loadPrices } from "../run/paid.js";
import { runPanels } from "../run/panels.js";
import { close, open, run, select, shownRecord, shownRound } from "../run/state.js";
import { tail } from "../run/tail.js";
import { costSoFar, isConversation, otherTurns } from "../run/transcript.js";
import { Tree } from "../tree/draw.js";
import { pictureOf } from "../tree/picture.js";
import { composerView, isValid } from "./composer.js";
import { composer, draft, edit, refresh, restore, setMode } from "./draft.js";
import { takeHandover } from "./handover.js";
import { isRead } from "./material.js";
import { submit } from "./sending.js";
import { loadWelcome, pitch, welcomeView } from "./welcome.js";

const tree = new Tree(select);
let arrivedAt = "";
const isUnready = () => !run.id && composer.preview?.problem?.code === "no_seat";

/** @param {string} path */
function go(path) {
  if (path !== location.pathname) history.pushState(null, "", path);
  route();
}

function route() {
  const id = location.pathname.match(/^\/runs\/([^/]+)/)?.[1];
  if (id) open(id, { replay: location.hash === "#replay" });
  else close();
  if (!id && draft.follows?.passing) edit({ follows: null });
  if (location.hash) history.replaceState(null, "", location.pathname);
}

async function ask() {
  if (!(await isRead())) return;
  const id = isValid() && (await submit());
  if (!id) return;
  composer.showsOptions = false;
  go(`/runs/${id}`);
  if (matchMedia("(max-width: 960px)").matches) showStage();
}

function showStage() {
  document.querySelector(".stage")?.scrollIntoView({ block: "start" });
}

/** Whether the question box stands at the foot of a transcript. */
function isTalking() {
  return Boolean(run.id) && (isConversation() || draft.follows?.id === run.id);
}

/** Once a conversation is in the page, it is shown at the run that was opened. */
function arrive() {
  const last = run.transcript?.turns.at(-1);
  if (!run.id) arrivedAt = "";
  if (!last || !run.record || arrivedAt === run.id) return;
  arrivedAt = run.id;
  if (!isConversation()) return;
  if (run.record.follows) showStage();
  goOnFrom(last.id);
}

function view() {
  const record = shownRecord();
  document.title = record
    ? `${record.headline}: ${record.question.slice(0, 60)} · Consensus`
    : "Consensus";
  const idleHeading = html`<header><h2 class="eyebrow">${isUnready() ? "Who could answer, with a key" : "Who will answer"}</h2>
    ${composer.preview?.record.form ? html`<p class="muted small">Each model has a seat, and ×3 is its provider's weight.</p>` : nothing}</header>`;
  const panels = record
    ? runPanels(record)
    : problemNotice(run.problem, html`<a href="/history">History</a>`);
  const showSeats = () => run.record?.status !== "running" && !isTalking() && go("/");
  const box = composerView({ ask, showSeats });
  return html`${run.id ? nothing : pitch()}${isTalking() ? otherTurns("before") : box}
    <div class="stage ${record && !record.form ? "open" : ""}">
      ${record ? html`<div class="stack tight heading">${runHeading(record)}${understoodView(record)}</div>` : nothing}
      <aside class="stack" aria-label="Result">${run.id ? panels : welcomeView(ask)}</aside>
      <section class="card stack board" aria-label="Tree" ?hidden=${!record && run.problem}>
        ${run.id ? nothing : idleHeading}
        ${record ? estimatesPlot(shownRound(record), record.unit) : nothing}
        ${tree.element}
        ${record && record.status !== "running" ? exportsView(record, tree.element) : nothing}
      </section>
    </div>
    ${record && !record.form ? deliberationView(record) : nothing}
    ${isTalking() ? html`<div class="stack tight next-turn">${otherTurns("after")}${costSoFar()}${box}</div>` : nothing}
    <p class="unseen" role="status">${record && (record.verdict || record.status !== "running") ? record.headline : ""}</p>`;
}

/** @param {import("../types.js").Voice} voice */
function absence({ provider }) {
  return composer.preview?.toggles.find((each) => each.provider === provider)?.absence ?? "";
}

function drawTree() {
  const record = shownRecord();
  const planned = composer.preview?.record;
  if (record)
    tree.draw(pictureOf(record, shownRound(record), { saying: tail, avatarOf }), run.seat);
  else if (planned && !run.id)
    tree.draw(
      pictureOf(
        planned,
        planned.rounds[0],
        isUnready() ? { idle: "absent", saying: absence } : { idle: "idle", avatarOf },
      ),
      null,
    );
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && run.seat) select(null);
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
  event.preventDefault();
  const elsewhere = event.target instanceof Element && event.target.closest("form:not(.composer)");
  if (elsewhere instanceof HTMLFormElement) elsewhere.requestSubmit();
  else ask();
});
window.addEventListener("popstate", route);
// Another tab may have changed the settings or the library.
window.addEventListener("focus", () => {
  refresh();
  loadCatalogue();
  loadPrices();
  if (run.hindsight) loadMarks();
});

restore();
mount(view, () => {
  drawTree();
  arrive();
});
route();
const handover = takeHandover();
if (handover) setMode(handover.mode, handover);
else refresh();
loadWelcome();
loadCatalogue();
if (!run.id || draft.question) document.getElementById("question")?.focus();
