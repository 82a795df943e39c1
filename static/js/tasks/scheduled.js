/** Scheduled questions, and what last changed in each. */

import { html, nothing, svg } from "lit-html";
import { api, pay } from "../lib/api.js";
import { deletion } from "../lib/controls.js";
import { counted, dollars, when } from "../lib/format.js";
import { barOrder } from "../lib/legend.js";
import { Section } from "../lib/sheet.js";
import { attempt, notice, problemNotice } from "../lib/view.js";
import { BLANK, planForm } from "./form.js";

/** @import { Change, Plan, Point, TaskView } from "../types.js" */

/** @type {Section<Plan>} */
const section = new Section("tasks", loadTasks);
/** @type {TaskView[]} */
let tasks = [];
/** The last press of a task's own buttons. They leave an open form, and its typing, alone. */
const pressed = { name: "", waiting: false, problem: /** @type {Error | null} */ (null) };

export async function loadTasks() {
  ({ tasks } = await api("GET", "tasks"));
}

export function tasksView() {
  const { editing } = section;
  const saved = tasks.find((task) => task.plan.name === editing?.name);
  const hooked = Boolean(saved?.has_webhook);
  /** @param {Plan} plan */
  const submit = (plan) => {
    const plans = tasks.map((task) => task.plan);
    if (!editing?.name && section.refusesName(plan.name, plans)) return;
    pressed.problem = null;
    section.send("POST", [], asSent({ ...plan, paused: (saved?.plan ?? plan).paused }));
  };
  return section.view(
    "Scheduled questions",
    "They are asked while the server is running, with or without a browser. After downtime, each runs once.",
    html`<button type="button" @click=${() => section.edit(BLANK)}>New task</button>`,
    html`${editing ? planForm(section, editing, hooked, submit) : nothing}
      ${tasks.length ? html`<div class="list">${tasks.map(taskView)}</div>` : nothing}`,
  );
}

/** @param {Plan} plan */
function asSent({ schedule: { sentence: _, ...schedule }, ...plan }) {
  return { ...plan, schedule };
}

/** @param {string} name @param {() => Promise<unknown>} request */
function press(name, request) {
  Object.assign(pressed, { name, waiting: true });
  return attempt(pressed, async () => {
    try {
      await request();
      await loadTasks();
    } finally {
      pressed.waiting = false;
    }
  });
}

/** @param {TaskView} task */
function taskView({
  plan,
  next_at,
  pending,
  missed,
  run_usd,
  spent_usd,
  last_run,
  problem,
  change,
  points,
}) {
  const facts = [
    plan.paused ? "Paused" : plan.schedule.sentence,
    next_at && `next ${when(next_at)}`,
    missed && `${counted(missed, "slot")} missed`,
    run_usd && `about ${dollars(run_usd)} a run`,
    `${dollars(spent_usd)} of ${dollars(plan.monthly_usd)} in 30 days`,
  ];
  const newest = pending ?? last_run;
  const path = `tasks/${encodeURIComponent(plan.name)}`;
  const own = pressed.name === plan.name ? pressed : null;
  const pause = () =>
    press(plan.name, () => api("POST", "tasks", asSent({ ...plan, paused: !plan.paused })));
  return html`<article class="stack task">
    <div class="stack tight">
      <div class="row apart"><strong>${plan.name}</strong>
        <div>
          <button type="button" ?disabled=${Boolean(pending || own?.waiting)} @click=${() => press(plan.name, () => pay(`${path}/run`, {}))}>${pending ? "Running…" : "Run now"}</button>
          ${plan.schedule.every === "manual" ? nothing : html`<button type="button" class="quiet" @click=${pause}>${plan.paused ? "Go on" : "Pause"}</button>`}
          <button type="button" class="quiet" aria-label="Edit ${plan.name}" @click=${() => section.edit(plan)}>Edit</button>
          ${deletion(plan.name, () => press(plan.name, () => api("DELETE", path)))}
        </div>
      </div>
      <p class="last-line" dir="auto">${plan.question.slice(0, 300)}</p>
      <p class="muted small">${facts.filter(Boolean).join(" · ")}${newest ? html` · <a href="/runs/${newest}">Latest run</a>` : nothing}</p>
    </div>
    ${problemsView(own?.problem, problem)}
    ${chart(points)}
    ${change ? changeView(change) : plan.watch && points.length > 1 ? html`<p class="muted small">No real change so far.</p>` : nothing}
  </article>`;
}

/** A press that failed for a reason that the task already gives says it once.
 * @param {Error | null | undefined} failure @param {string | null} standing */
function problemsView(failure, standing) {
  return failure && standing?.includes(failure.message)
    ? problemNotice({ message: standing })
    : [problemNotice(failure), notice(standing, "bad")];
}

/** A bar for each run. @param {Point[]} points */
function chart(points) {
  const voted = points.filter((point) => point.verdict);
  if (!voted.length) return nothing;
  const largest = Math.max(...voted.map(({ answer }) => Math.abs(Number(answer)) || 0));
  const bars = voted.map((point, index) => {
    const { run, at, votes } = point;
    const seats = Object.entries(votes).map(([vote, seats]) => `${seats} for ${vote}`);
    const label = `${when(at)}: ${answerOf(point)}. ${seats.join(", ")}`;
    let top = 0;
    const parts = sharesOf(point, largest).map(([tone, share]) => {
      const height = 44 * share;
      top += height;
      return svg`<rect data-tone=${tone} x=${index * 16} y=${top - height} width="15" height=${tone ? Math.max(0, height - 1) : 0}/>`;
    });
    return svg`<a href="/runs/${run}" aria-label=${label}><title>${label}</title>${parts}</a>`;
  });
  return html`<div class="stack tight"><h3>The vote, run by run</h3>
    <svg class="timeline" viewBox="0 0 ${16 * voted.length} 44" preserveAspectRatio="none" role="group" aria-label="The vote over time">${bars}</svg>
    <p class="row apart muted small">${[...new Set([voted[0], voted[voted.length - 1]])].map((point) => html`<span>${when(point.at)}: <strong>${answerOf(point)}</strong></span>`)}</p>
  </div>`;
}

/** @param {Point} point */
function answerOf({ options, answer, verdict }) {
  return options || typeof answer === "number" ? (answer ?? verdict) : verdict;
}

/** From the top of a bar to its foot. A number's height is its size, beside the largest.
 * @param {Point} point @param {number} largest @returns {[string, number][]} */
function sharesOf({ options, answer, votes }, largest) {
  if (typeof answer === "number") {
    const size = Math.max(0.1, Math.abs(answer) / (largest || 1));
    return [
      ["", 1 - size],
      ["estimate", size],
    ];
  }
  const total = Object.values(votes).reduce((sum, seats) => sum + seats, 0) || 1;
  const cast = new Map(Object.entries(votes));
  return (options ?? barOrder("ABSTAIN")).map((vote, place) => [
    options ? `option:${place}:` : vote,
    (cast.get(vote) ?? 0) / total,
  ]);
}

/** @param {Change} change */
function changeView({ at, run, sentence, moved, diff }) {
  const edits = diff.map(({ change, text }) =>
    change === "added"
      ? html`<ins>${text}</ins>`
      : change === "removed"
        ? html`<del>${text}</del>`
        : text,
  );
  return html`<div class="stack tight weak-points">
    <p><a href="/runs/${run}">Last change, ${when(at)}</a>: ${sentence}</p>
    ${moved.map(({ seat, before, after }) => html`<p class="small" data-tone=${after}>${seat}: ${before} → <span class="toned">${after}</span></p>`)}
    <details><summary class="small">What changed in their words</summary><p class="diff small" dir="auto">${edits}</p></details>
  </div>`;
}
