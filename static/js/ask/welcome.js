/** Beside the tree before a run: the first-run set-up, or a short guide. */
import { html, nothing } from "lit-html";
import { ApiError, api } from "../lib/api.js";
import { loadCatalogue } from "../lib/catalogue.js";
import { inputOf, onSubmit } from "../lib/controls.js";
import { dollars } from "../lib/format.js";
import { LEGEND, sign } from "../lib/legend.js";
import { MODES } from "../lib/modes.js";
import { attempt, problemNotice } from "../lib/view.js";
import { downloadOffer, loadLocal, local, ollamaState } from "../settings/local.js";
import { check, page as checks } from "../settings/state.js";
import { composer, draft, edit, previewed, refresh, replaceQuestion } from "./draft.js";

/** @import { View } from "../types.js" */

const setup = {
  /** @type {View | null} */
  settings: null,
  route: "gemini",
  checking: false,
  /** @type {Error | null} */
  problem: null,
};

export function loadWelcome() {
  attempt(setup, async () => {
    setup.settings = await api("GET", "settings");
    if (!setup.settings?.seats.length) await loadLocal(refresh);
    else if (!setup.settings.welcomed && pastedKeys(setup.settings).length) {
      await Promise.all(pastedKeys(setup.settings).map(check));
      const passed = Object.values(checks.checkups).every((c) => typeof c === "object" && !c.error);
      if (passed) await api("PATCH", "settings", { welcomed: true });
    }
  });
}

/** The routes whose keys were saved on a page. @param {View} settings */
function pastedKeys({ routes }) {
  return routes.filter((route) => route.key_source && !route.key_locked).map(({ name }) => name);
}

/** @param {() => void} ask */
export function welcomeView(ask) {
  const { settings } = setup;
  if (!settings || !composer.preview) return problemNotice(setup.problem);
  if (composer.preview.problem?.code === "no_seat") return firstStart(settings, ask);
  return html`${keyTrouble(settings)}${guide(ask)}`;
}

/** @param {object} changes */
function save(changes) {
  return attempt(setup, async () => {
    setup.settings = await api("PATCH", "settings", changes);
    await Promise.all([refresh(), loadCatalogue()]);
  });
}

/** A key that its provider rejects is not saved. @param {string} route @param {string} key */
async function addKey(route, key) {
  setup.checking = true;
  await attempt(setup, async () => {
    const checkup = await api("POST", `routes/${route}/check`, { key }).finally(() => {
      setup.checking = false;
    });
    if (checkup.error?.kind === "auth")
      throw new ApiError(
        `${checkup.label} rejected that key, so it was not saved. ${checkup.error.message}`,
      );
    checks.checkups[route] = checkup;
    await save({ routes: { [route]: { key } } });
  });
}

/** @param {View} settings @param {() => void} ask */
function firstStart(settings, ask) {
  const routes = settings.routes.filter((route) => route.needs_key);
  const chosen = routes.find((route) => route.name === setup.route) ?? routes[0];
  const choose = (/** @type {Event} */ event) =>
    attempt(setup, async () => Object.assign(setup, { route: inputOf(event).value }));
  const vote = async () => {
    if (!draft.question.trim()) edit({ question: MODES[draft.mode].examples[0] });
    await refresh();
    ask();
  };
  const limited = settings.offline ? "Offline only" : settings.free_only ? "Free models only" : "";
  return html`<form class="card stack" @submit=${onSubmit(({ key }) => addKey(chosen.name, key))}>
      <h2>Add an API key to begin</h2>
      <p class="muted small">Any one key is enough. With OpenRouter or Vercel, one key reaches models from many makers.</p>
      ${limited ? html`<p class="notice"><span>“${limited}” is on, which keeps paid hosted models out. <a href="/settings">Settings</a></span></p>` : nothing}
      <div class="row bottom">
        <label class="field">Provider
          <select @change=${choose}>${routes.map((route) => html`<option value=${route.name} .selected=${route === chosen}>${route.label}</option>`)}</select>
        </label>
        <label class="field grow">API key <input name="key" type="password" autocomplete="off" required></label>
      </div>
      <p class="muted small">${chosen.terms} (As of ${settings.terms_date}.)</p>
      <div class="row"><button class="primary" ?disabled=${setup.checking}>${setup.checking ? "Checking…" : "Add key"}</button>
        <a class="small" href=${chosen.key_page ?? ""} target="_blank" rel="noreferrer">Get a key from ${chosen.label}</a>
      </div>
      ${problemNotice(setup.problem)}
    </form>
    <section class="card stack">
      <h2>Or try it with no key</h2>
      ${downloadOffer("and hold a vote", vote)}
      ${local.ollama?.can_start || local.ollama?.running ? ollamaState(refresh) : nothing}
    </section>`;
}

/** A key that was pasted on the first screen is checked until it has passed. @param {View} settings */
function keyTrouble(settings) {
  return pastedKeys(settings).map((name) => {
    const checkup = checks.checkups[name];
    const failed = typeof checkup === "object" && checkup.error && checkup.error.kind !== "offline";
    const message = failed ? `${checkup.label}: ${checkup.error?.message}` : "";
    return problemNotice(failed ? { message } : null, html`<a href="/settings">Settings</a>`);
  });
}

export function pitch() {
  const name = setup.settings?.name;
  return html`<header class="pitch">
    <h1>Ask many AI models at once${name ? `, ${name}` : ""}.</h1>
    <p class="muted">One model sounds just as sure when it is wrong. Consensus shows you where they agree, where they don't, and why.</p>
  </header>`;
}

/** @param {() => void} ask */
function guide(ask) {
  const { method, examples, votes } = MODES[draft.mode];
  const cost = composer.preview?.record.estimate?.cost_usd;
  // What is attached is set aside, as it was not meant for an example.
  const run = async (/** @type {string} */ question) => {
    replaceQuestion({ question, documents: [], follows: null });
    edit({ form: "" });
    await previewed();
    ask();
  };
  return html`<div class="tiles">
    <a class="button tile" href="/check?example"><strong>Check a draft</strong><span class="muted small">See which of its sentences are wrong.</span></a>
    <a class="button tile" href="/tables?example"><strong>Label a table</strong><span class="muted small">Get an answer for every row of a file.</span></a>
  </div>
  <section class="card stack">
    <h2>Try a question</h2>
    <p class="muted small">${method}</p>
    <div class="stack tight examples">${examples.map((question) => html`<button type="button" @click=${() => run(question)}>${question}</button>`)}</div>
    <p class="muted small">A click asks it${cost && !draft.documents.length ? `, for about ${dollars(cost)}` : ""}.</p>
    ${votes ? html`<ul class="plain legend small muted">${Object.entries(LEGEND).map(([tone, meaning]) => html`<li>${sign(tone)} ${meaning}</li>`)}</ul>` : nothing}
  </section>`;
}
