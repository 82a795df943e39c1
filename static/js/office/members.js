/** Members: lasting, named seats. */
import { html, nothing } from "lit-html";
import { askWith } from "../ask/handover.js";
import { leaderboardTable } from "../fame/leaderboard.js";
import { api } from "../lib/api.js";
import { archetypeButtons, avatarOf, loadCatalogue, modelMenu } from "../lib/catalogue.js";
import { onSubmit } from "../lib/controls.js";
import { shortName } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { textField } from "../lib/sheet.js";
import { attempt, redraw, withCode } from "../lib/view.js";
import { NamedItems } from "./named-items.js";

/** @import { Entrant, Member, Post } from "../types.js" */

/** @type {NamedItems<Member & {isNew?: boolean}>} */
const section = new NamedItems("members", () => Promise.all([loadPosts(), loadCatalogue()]));
const BLANK = {
  name: "",
  title: "",
  avatar: "",
  model: null,
  mission: "",
  refuses: [],
  asks_first: [],
};
/** @type {Post[]} */
let posts = [];
/** @type {Entrant[]} */
let record = [];

export async function loadPosts() {
  ({ posts } = await api("GET", "office").catch(() => ({ posts })));
  redraw();
}

export function membersView() {
  const begin = (/** @type {Member} */ member) => section.edit({ ...member, isNew: true });
  return section.view(
    "Members",
    "Named seats that argue their own way in every mode. Seat one under Options, or ask it at the desk with @name.",
    html`<button type="button" @click=${() => begin(BLANK)}>New member</button>`,
    html`${posts.length ? html`<div class="tiles">${posts.map(tile)}</div>` : nothing}
      ${section.editing ? form(section.editing) : html`<div class="row toggles">${archetypeButtons(begin)}</div>`}`,
  );
}

/** @param {Post} post */
function tile({ member, state, busy, last_line: line }) {
  const open = () => {
    record = [];
    section.edit(member);
    attempt(section, async () => {
      record = (await api("GET", `model-stats?member=${encodeURIComponent(member.name)}`))
        .leaderboard;
    });
  };
  const tone = busy ? "running" : state === "Idle" ? "waiting" : "failed";
  return html`<button type="button" class="tile member" data-tone=${tone} aria-pressed=${section.editing?.name === member.name} @click=${open}>
    <span class="row unbroken"><span class="avatar" aria-hidden="true">${avatarOf(member.name)}</span><strong class="grow">${member.name}</strong><span class="tag">${busy ? sign(tone) : nothing} ${state}</span></span>
    <span class="muted small">${[member.title !== member.name && member.title, member.model ? shortName(member.model) : "any model"].filter(Boolean).join(" · ")}</span>
    <span class="last-line small" dir="auto">${withCode(line ?? "Has not spoken yet.")}</span>
  </button>`;
}

/** @param {Member & {isNew?: boolean}} member */
function form(member) {
  const lines = (/** @type {string} */ text) => text.split("\n").filter((line) => line.trim());
  const save = onSubmit(({ refuses, asks_first, ...fields }) =>
    section.save(
      { ...fields, model: member.model, refuses: lines(refuses), asks_first: lines(asks_first) },
      { isNew: member.isNew },
    ),
  );
  const lastRun = posts.find((post) => post.member.name === member.name)?.run;
  const chat = () => askWith({ mode: "parallel", seats: [{ member: member.name }] });
  return html`<form class="stack editor" @submit=${save}>
    ${
      member.isNew
        ? nothing
        : html`<div class="row">
        <button type="button" @click=${chat}>Chat with ${member.name}</button>
        ${lastRun ? html`<a class="button quiet" href="/runs/${lastRun}">Its last run</a>` : nothing}
        ${section.deleteButton(member.name)}
      </div>
      ${record.length ? leaderboardTable(record) : nothing}`
    }
    <div class="row bottom">
      ${textField("Name", "name", member.name, { required: true, fixed: !member.isNew })}
      ${textField("Title", "title", member.title)}
      <label class="field">Avatar<input name="avatar" size="6" maxlength="16" placeholder="An emoji" .value=${member.avatar}></label>
      ${modelMenu("Model", member.model, (model) => section.change({ ...member, model }))}
    </div>
    ${textField("Mission", "mission", member.mission, { rows: 2 })}
    ${textField("What it refuses, one a line", "refuses", member.refuses.join("\n"), { rows: 2 })}
    ${textField("What it must ask for first, one a line", "asks_first", member.asks_first.join("\n"), { rows: 2 })}
    ${section.formButtons()}
  </form>`;
}
