/** The question box, with the provider toggles, the estimate and the folded options. */
import { html, nothing } from "lit-html";
import { UNREACHABLE } from "../lib/api.js";
import { checkbox, dropsFiles, fileButton, inputOf, onSubmit, READABLE } from "../lib/controls.js";
import { counted, dollars, shortened } from "../lib/format.js";
import { formFields, formMenu } from "../lib/forms.js";
import { MODES } from "../lib/modes.js";
import { problemNotice, redraw } from "../lib/view.js";
import { chips, followsChip, setAsideNotices, useUsualLineUp } from "./chips.js";
import { allDocuments, composer, draft, edit, option, setMode, setOptions } from "./draft.js";
import { attach, attachFolder, attachPage, linksOffered, receive } from "./material.js";
import { modeButton, modeMenu } from "./mode-menu.js";
import { optionsView } from "./options.js";
import { promptForm, promptMenu } from "./prompts.js";

/** @import { Toggle } from "../types.js" */

const SHORTCUT = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘↵" : "Ctrl ↵";

/** @param {{ask: () => void, showSeats: () => void}} actions */
export function composerView({ ask, showSeats }) {
  const { preview } = composer;
  const estimate = composer.refusal ? null : preview?.record.estimate;
  // The first has the welcome screen, and the second passes before the next question is typed.
  const standing = ["no_seat", "busy"].includes(preview?.problem?.code ?? "")
    ? null
    : preview?.problem;
  const problem = composer.problem ?? composer.refusal ?? standing;
  const price = estimate?.research_usd
    ? html` <span class="muted">+${dollars(estimate.research_usd)}</span>`
    : nothing;
  const choose = (/** @type {string} */ mode) => {
    if (mode !== draft.mode) setMode(mode);
    showSeats();
  };
  const { options, votes } = MODES[draft.mode];
  return html`<form class="card stack composer" @submit=${onSubmit(ask)} @drop=${receive} @dragover=${dropsFiles}>
    <div class="row apart">${modeButton()}
      <div class="row">${promptMenu()}${votes ? formMenu(draft, edit, "Any question", { unlabelled: true }) : nothing}</div>
    </div>
    ${modeMenu(choose)}
    ${promptForm()}
    ${followsChip()}
    <textarea id="question" rows="1" dir="auto" aria-label="Question" .value=${draft.question}
      placeholder=${draft.follows ? "Ask a follow-up…" : MODES[draft.mode].placeholder}
      @input=${(/** @type {Event} */ event) => edit({ question: inputOf(event).value })} @paste=${receive}></textarea>
    ${votes ? formFields(draft, edit) : nothing}
    ${links()}
    ${chips()}
    ${setAsideNotices()}
    <div class="row controls">
      <div class="row unbroken attach" role="group" aria-label="Attach">
        ${fileButton("Attach a file", READABLE, attach, { multiple: true, quiet: true })}
        ${fileButton("Folder", "", (files) => attachFolder(files.map((file) => ({ path: file.webkitRelativePath, file }))), { folder: true, quiet: true })}
        <button type="button" class="quiet" aria-expanded=${composer.link !== null} @click=${foldLink}>Link</button>
      </div>
      ${checkbox(html`Research${price}`, Boolean(option("research")), (research) => setOptions({ research }), { title: "Seats that can search the web do so" })}
      ${options.includes("thrift") ? checkbox(html`Thrift <span class="muted">costs less</span>`, Boolean(option("thrift")), (thrift) => setOptions({ thrift }), { title: "Ask the cheapest seats first, and stop once the verdict can't change" }) : nothing}
      ${options.includes("online_checks") ? checkbox("Online checks", Boolean(option("online_checks")), (online_checks) => setOptions({ online_checks }), { title: "Sends the claims to Frankfurter, Wikipedia and DuckDuckGo" }) : nothing}
      <button type="button" class="quiet" aria-expanded=${composer.showsOptions} @click=${foldOptions}>Options ${composer.showsOptions ? "▴" : "▾"}</button>
      <div class="row unbroken send">
        <span class="estimate muted small">${composer.busy || (estimate?.calls ? terms(estimate.sentence) : "")}</span>
        <button class="primary" aria-keyshortcuts="Control+Enter Meta+Enter">Ask <kbd aria-hidden="true">${SHORTCUT}</kbd></button>
      </div>
    </div>
    ${composer.showsOptions ? html`<div class="row toggles" role="group" aria-label="Providers">${preview?.toggles.map((each) => toggle(each, showSeats))}</div>${optionsView(showSeats)}` : nothing}
    ${preview?.offline ? html`<p class="notice info"><span>Offline mode is on, so only local models are asked.</span><a href="/settings">Settings</a></p>` : nothing}
    ${problemNotice(problem, problem === composer.refusal ? waysOut() : remedy(problem?.code))}
  </form>`;
}

/** @param {Toggle} provider @param {() => void} showSeats */
function toggle({ provider, label, rank, weight, ready, absence }, showSeats) {
  const on = ready && !draft.off.includes(provider);
  const flip = () => {
    edit({ off: on ? [...draft.off, provider] : draft.off.filter((name) => name !== provider) });
    showSeats();
  };
  return html`<button type="button" class="toggle" aria-pressed=${on} ?disabled=${!ready} @click=${flip}
    title=${absence ?? nothing}>
    <span class="name">${label}</span>${MODES[draft.mode].votes ? html`<span class="rank muted"><span class="title">${rank} </span>×${weight}</span>` : nothing}
  </button>`;
}

/** The estimate, and the settings behind it that the folded options would hide. @param {string} estimate */
function terms(estimate) {
  const [rounds = 1, budget = 0] = [option("rounds"), option("budget_usd")];
  const off =
    composer.preview?.toggles.filter(
      ({ provider, ready }) => ready && draft.off.includes(provider),
    ) ?? [];
  const ownBudget = draft.ownPack || draft.options.budget_usd !== undefined;
  return [
    estimate,
    off.length && `without ${off.map(({ label }) => label).join(", ")}`,
    MODES[draft.mode].votes && rounds > 1 && `up to ${rounds} rounds`,
    draft.options.effort && `${draft.options.effort} effort`,
    ownBudget && `budget ${dollars(budget)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Whether every setting can be used. One still being typed is taken, and a wrong one is pointed out. */
export function isValid() {
  /** @type {HTMLElement | null} */ (document.querySelector(".options :focus"))?.blur();
  return /** @type {HTMLFormElement} */ (document.querySelector(".composer")).reportValidity();
}

/** The draft may name a pack, a member or a run that has since been deleted. */
function waysOut() {
  if (composer.refusal?.code === UNREACHABLE) return nothing;
  return html`${draft.council || draft.seats || draft.chair ? html`<button type="button" @click=${useUsualLineUp}>Use the usual line-up</button>` : nothing}
    ${draft.follows ? html`<button type="button" @click=${askAfresh}>Make it a new question</button>` : nothing}`;
}

function askAfresh() {
  edit({ documents: allDocuments(), follows: null });
}

/** @param {string | null | undefined} code */
function remedy(code) {
  const cost = composer.preview?.record.estimate?.cost_usd ?? 0;
  const raised = Math.ceil(cost * 150) / 100;
  if (code === "budget") {
    return html`<button type="button" @click=${() => setOptions({ budget_usd: raised })}>Raise the budget to ${dollars(raised)}</button>
      ${MODES[draft.mode].votes || draft.options.fit_budget ? nothing : html`<button type="button" @click=${() => setOptions({ fit_budget: true })}>Pick cheaper models</button>`}`;
  }
  const cramped = composer.preview?.too_small ?? [];
  if (code !== "too_long" || cramped.length === composer.preview?.record.seats.length)
    return nothing;
  return html`<button type="button" @click=${() => edit({ leftOut: [...draft.leftOut, ...cramped] })}>Leave out ${counted(cramped.length, "seat")}</button>`;
}

function foldOptions() {
  if (!isValid()) return;
  composer.showsOptions = !composer.showsOptions;
  redraw();
}

/** A box for an address, and an offer for each link in the question. */
function links() {
  const { link } = composer;
  const fetchIt = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (composer.link?.trim() && !composer.busy) attachPage(composer.link);
  };
  const box = html`<div class="row unbroken">
    <input id="link" class="grow" inputmode="url" aria-label="Address of a web page" placeholder="https://…" .value=${link ?? ""}
      @input=${(/** @type {Event} */ event) => Object.assign(composer, { link: inputOf(event).value })}
      @keydown=${(/** @type {KeyboardEvent} */ event) => event.key === "Enter" && fetchIt(event)}>
    <button type="button" @click=${fetchIt}>Fetch</button>
  </div>`;
  return html`${link === null ? nothing : box}
    ${linksOffered().map((url) => html`<p class="notice info"><span>A link in the question is not fetched: <bdi>${shortened(url, 80)}</bdi></span><button type="button" @click=${() => attachPage(url)}>Attach that page</button></p>`)}`;
}

function foldLink() {
  composer.link = composer.link === null ? "" : null;
  redraw();
  queueMicrotask(() => document.getElementById("link")?.focus());
}
