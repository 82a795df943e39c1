/** The Hall of Fame: the leaderboard, a suggested line-up, and the track record. */
import { html, nothing } from "lit-html";
import { askWith } from "../ask/handover.js";
import { api } from "../lib/api.js";
import { menu, segments } from "../lib/controls.js";
import { capitalised, KINDS, shortName } from "../lib/format.js";
import { attempt, mount, problemNotice } from "../lib/view.js";
import { leaderboardTable } from "./leaderboard.js";
import { loadTrack, trackView } from "./track.js";

/** @import { Leaderboard, Suggestion } from "../types.js" */

const page = {
  kind: "",
  by: "",
  /** @type {Leaderboard | null} */
  board: null,
  /** @type {Suggestion | null} */
  suggestion: null,
  /** @type {Error | null} */
  problem: null,
};
const query = () => `kind=${page.kind}&by=${page.by}`;

function load(changes = {}) {
  Object.assign(page, changes, { suggestion: null });
  const asked = query();
  attempt(page, async () => {
    const board = await api("GET", `model-stats?${asked}`);
    if (asked === query()) page.board = board;
  });
}

function suggestionView() {
  if (!page.suggestion) return nothing;
  const { seats, sentence } = page.suggestion;
  const seat = () =>
    askWith({
      mode: seats.length > 1 ? "desk" : "parallel",
      seats: seats.map((model) => ({ model })),
    });
  return html`<p class="notice info" role="status">
    <span><strong>${seats.map(shortName).join(", ")}</strong><br>${sentence}</span>
    ${seats.length ? html`<button type="button" @click=${seat}>Seat them</button>` : nothing}
  </p>`;
}

function view() {
  const { board } = page;
  const kinds = {
    "": "All",
    ...Object.fromEntries(KINDS.map((kind) => [kind, capitalised(kind)])),
  };
  const suggest = () =>
    attempt(page, async () =>
      Object.assign(page, { suggestion: await api("GET", `line-up?${query()}`) }),
    );
  const empty = html`<p class="empty muted">No runs of this kind yet. Wins come from a council's rankings, and from your blind picks at the desk.</p>`;
  return html`<div class="stack sheet wide">
    <h1>Hall of Fame</h1>
    <p class="muted">Which models have been right on your own questions, and what each of them costs.</p>
    ${trackView()}
    <section class="card stack">
      <div class="row apart"><h2>Leaderboard</h2><button type="button" @click=${suggest}>Suggest a line-up</button></div>
      <div class="row apart">
        ${segments("Kind of question", kinds, page.kind, (kind) => load({ kind }))}
        ${menu("Order", { picks: "By your picks", peers: "By peers' rankings" }, board?.by ?? "peers", (by) => load({ by }), { unlabelled: true })}
      </div>
      ${suggestionView()}${problemNotice(page.problem)}
      ${board?.leaderboard.length ? html`${leaderboardTable(board.leaderboard)}<p class="muted small">A band is a 95% interval: the wider it is, the less is known. Time and cost are for one answer.</p>` : board ? empty : nothing}
    </section>
  </div>`;
}

document.title = "Hall of Fame · Consensus";
mount(view);
load();
loadTrack();
