/** Beside the tree before a run: the first-run set-up, or a short guide. */
import { html, nothing } from "lit-html";
import { ApiError, api } from "../lib/api.js";
import { archetypeButtons, loadCatalogue } from "../lib/catalogue.js";
import { inputOf, onSubmit } from "../lib/controls.js";
import { LEGEND, sign } from "../lib/legend.js";
import { MODES } from "../lib/modes.js";
import { attempt, problemNotice } from "../lib/view.js";
import { downloadOffer, loadLocal, local, ollamaState } from "../settings/local.js";
import { check, page as checks } from "../settings/state.js";
import { composer, draft, edit, refresh, replaceQuestion } from "./draft.js";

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
    else if (!setup.settings.welcomed) pastedKeys(setup.settings).map(check);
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
  const isNew = !settings.welcomed && composer.preview.problem?.code !== "line_up";
  return html`${isNew ? introduction(settings) : nothing}${guide(settings)}`;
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
      <h2>Seat your court</h2>
      <p class="muted small">Any one key is enough. With OpenRouter or Vercel, one key seats the whole court.</p>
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

/** @param {View} settings */
function introduction(settings) {
  const checkups = pastedKeys(settings).map((name) => checks.checkups[name]);
  if (checkups.includes("checking")) return nothing;
  const failures = checkups.flatMap((checkup) =>
    typeof checkup === "object" && checkup.error && checkup.error.kind !== "offline"
      ? [{ message: `${checkup.label}: ${checkup.error.message}` }]
      : [],
  );
  const hire = (/** @type {object} */ member) =>
    attempt(setup, () => api("POST", "members?new=true", member).then(loadCatalogue));
  return html`<form class="card stack" @submit=${onSubmit(({ name }) => save({ name, welcomed: true }))}>
    <h2>${failures.length ? "A key did not pass its check" : "Your court is seated"}</h2>
    ${failures.map((failure) => problemNotice(failure))}
    <p class="muted small">More keys, other models and ranks are in <a href="/settings">Settings</a>.</p>
    <div class="row bottom">
      <label class="field grow">Your name, which no model is told <input name="name" maxlength="80" autocomplete="given-name"></label>
      <button>Save</button>
      <button type="button" class="quiet" @click=${() => save({ welcomed: true })}>Skip</button>
    </div>
    <details><summary class="small">Add lasting members to your Office</summary><div class="row toggles">${archetypeButtons(hire)}</div></details>
    ${problemNotice(setup.problem)}
  </form>`;
}

/** @param {View} settings */
function guide({ name }) {
  const { heading, method, examples } = MODES[draft.mode];
  const use = (/** @type {string} */ question) => {
    replaceQuestion({ question });
    document.getElementById("question")?.focus();
  };
  return html`<section class="card stack">
    <h2>${heading}${name ? `, ${name}` : ""}?</h2>
    <p class="muted small">${method}</p>
    <div class="stack tight examples">${examples.map((question) => html`<button type="button" @click=${() => use(question)}>${question}</button>`)}</div>
    ${MODES[draft.mode].votes ? html`<ul class="plain legend small muted">${Object.entries(LEGEND).map(([tone, meaning]) => html`<li>${sign(tone)} ${meaning}</li>`)}</ul>` : nothing}
  </section>`;
}
