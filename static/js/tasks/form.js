/** The form for a scheduled question. */
import { html, nothing } from "lit-html";
import { catalogue } from "../lib/catalogue.js";
import { checkbox, menu, onSubmit } from "../lib/controls.js";
import { capitalised } from "../lib/format.js";
import { asFields, asRows, formFields, formMenu } from "../lib/forms.js";
import { textField } from "../lib/sheet.js";

/** @import { Section } from "../lib/sheet.js" */
/** @import { Plan, Schedule } from "../types.js" */

const DAYS = /** @type {const} */ (["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);
const EVERY = {
  manual: "By hand",
  minutes: "Every few minutes",
  hours: "Every few hours",
  daily: "Daily",
  weekly: "Weekly",
};

/** @type {Plan} */
export const BLANK = {
  name: "",
  question: "",
  council: "court",
  form: null,
  options: [],
  unit: null,
  research: false,
  schedule: {
    every: "daily",
    n: 6,
    at: "09:00",
    days: ["mon"],
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    sentence: "",
  },
  budget_usd: 0.5,
  monthly_usd: 10,
  watch: true,
  paused: false,
  webhook: null,
  sends: "changes",
};

/** @param {Section<Plan>} section @param {Plan} plan @param {boolean} hooked @param {(plan: Plan) => unknown} save */
export function planForm(section, plan, hooked, save) {
  const { schedule } = plan;
  const set = (/** @type {Partial<Plan>} */ changes) => section.change({ ...plan, ...changes });
  const reschedule = (/** @type {Partial<Schedule>} */ changes) =>
    set({ schedule: { ...schedule, ...changes } });
  const asked = { form: plan.form ?? "", choices: asRows(plan.options), unit: plan.unit ?? "" };
  const reask = (/** @type {Partial<typeof asked>} */ changes) => {
    const { form, choices, unit } = { ...asked, ...changes };
    set({ form: /** @type {Plan["form"]} */ (form || null), options: choices, unit });
  };
  const submit = onSubmit(({ n, at = schedule.at, zone = schedule.zone, webhook, ...fields }) =>
    save({
      ...plan,
      ...fields,
      form: null,
      options: [],
      unit: null,
      .../** @type {Partial<Plan>} */ (asFields(asked)),
      webhook: webhook || plan.webhook,
      schedule: { ...schedule, n: Number(n ?? schedule.n), at, zone },
    }),
  );
  const amount = (/** @type {string} */ label, /** @type {"budget_usd" | "monthly_usd"} */ name) =>
    html`<label class="field">${label}<input name=${name} type="number" min="0" step="any" required .value=${String(plan[name])}></label>`;
  const day = (/** @type {Schedule["days"][0]} */ name) =>
    checkbox(capitalised(name), schedule.days.includes(name), (on) =>
      reschedule({
        days: DAYS.filter((each) => (each === name ? on : schedule.days.includes(each))),
      }),
    );
  return html`<form class="stack editor" @submit=${submit}>
    <div class="row bottom">
      ${textField("Name", "name", plan.name, { required: true, fixed: Boolean(plan.name) })}
      ${councilMenu(plan.council, (council) => set({ council }))}
      ${formMenu(asked, reask, "As the council has it")}
    </div>
    ${textField("Question", "question", plan.question, { rows: 2, required: true })}
    ${formFields(asked, reask)}
    <div class="row bottom">
      ${menu("When", EVERY, schedule.every, (every) => reschedule({ every }))}
      ${["minutes", "hours"].includes(schedule.every) ? html`<label class="field">How many ${schedule.every}<input name="n" type="number" min="1" required .value=${String(schedule.n)}></label>` : nothing}
      ${
        ["daily", "weekly"].includes(schedule.every)
          ? html`<label class="field">At<input name="at" type="time" required .value=${schedule.at}></label>
        <label class="field grow">Time zone<input name="zone" list="zones" required .value=${schedule.zone}></label>
        <datalist id="zones">${Intl.supportedValuesOf("timeZone").map((zone) => html`<option value=${zone}></option>`)}</datalist>`
          : nothing
      }
    </div>
    ${schedule.every === "weekly" ? html`<div class="row" role="group" aria-label="Days">${DAYS.map(day)}</div>` : nothing}
    <div class="row bottom">
      ${amount("Dollars a run", "budget_usd")}${amount("Dollars in 30 days", "monthly_usd")}
      <label class="field grow">Send to a mail account, a chat or a webhook
        <input name="webhook" autocomplete="off" placeholder=${hooked && plan.webhook !== "" ? "Saved, and not shown" : "Optional: https://…, mailtos://…, slack://…"}>
      </label>
      ${menu("What to send", { changes: "Real changes", reports: "Every report" }, plan.sends, (sends) => set({ sends }))}
      ${hooked && plan.webhook !== "" ? html`<button type="button" class="quiet" @click=${() => set({ webhook: "" })}>Remove it</button>` : nothing}
    </div>
    <div class="row">
      ${checkbox("Watch for changes", plan.watch, (watch) => set({ watch }))}
      ${checkbox("Research", plan.research, (research) => set({ research }), { title: "Without a web search, models know nothing new" })}
    </div>
    ${section.formButtons()}
  </form>`;
}

/** A pack that has been deleted stays chosen, and says so, until the user picks another.
 * @param {string} chosen @param {(council: string) => unknown} choose */
function councilMenu(chosen, choose) {
  const names = catalogue.councils.map(({ name }) => name);
  const found = names.find((name) => name.toLowerCase() === chosen.toLowerCase());
  const choices = Object.fromEntries(names.map((name) => [name, name]));
  if (!found) choices[chosen] = `${chosen} (deleted)`;
  return menu("Council", choices, found ?? chosen, choose);
}
