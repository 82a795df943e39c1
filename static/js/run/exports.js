/** Under the tree: replaying a run, asking it again, and taking it away as a file. */
import { html, nothing } from "lit-html";
import { request } from "../lib/api.js";
import { download, onSubmit } from "../lib/controls.js";
import { shortened } from "../lib/format.js";
import { attempt, problemNotice, redraw } from "../lib/view.js";
import { asPng, asSvg } from "../tree/image.js";
import { reuse } from "./actions.js";
import { open, run, shownRound } from "./state.js";
import { whoseWeights } from "./weights.js";

/** @import { RunRecord } from "../types.js" */

const sending = { run: "", said: "", /** @type {Error | null} */ problem: null };

/** @param {RunRecord} record @param {SVGSVGElement} tree */
export function exportsView(record, tree) {
  const name = `consensus-${record.id}`;
  const svg = () => asSvg(tree, record.question, caption(record));
  const png = () => attempt(run, async () => download(await asPng(svg()), `${name}.png`));
  const report = () => attempt(run, async () => download(await asMarkdown(record), `${name}.md`));
  const fold = () =>
    attempt(sending, async () =>
      Object.assign(sending, { run: sending.run === record.id ? "" : record.id, said: "" }),
    );
  return html`<footer class="row apart">
    <div>
      <button type="button" class="quiet" @click=${() => open(record.id, { replay: true })}>Replay</button>
      <button type="button" class="quiet" @click=${() => reuse(record)}>Edit and ask again</button>
    </div>
    <div role="group" aria-label="Export">
      <span class="eyebrow">Export</span>
      <a class="button quiet" href="/api/runs/${record.id}/html" download="${name}.html" title="One web page to send on, which needs no server">Report</a>
      <a class="button quiet" href="/api/runs/${record.id}" download="${name}.json" title="The stored run, with its own weights">JSON</a>
      <button type="button" class="quiet" @click=${report}>Markdown</button>
      <button type="button" class="quiet" @click=${() => download(svg(), `${name}.svg`)}>SVG</button>
      <button type="button" class="quiet" @click=${png}>PNG</button>
      <button type="button" class="quiet" aria-expanded=${sending.run === record.id} @click=${fold}>Send</button>
    </div>
    ${sending.run === record.id ? sendForm(record) : nothing}
  </footer>`;
}

/** What the picture must say of itself, as the page around it is left behind. @param {RunRecord} record */
function caption(record) {
  const { rounds, status, caveat } = record;
  return [
    rounds.length > 1 && `Round ${shownRound(record).round} of ${rounds.length}.`,
    status === "finished" ? caveat : "This run did not finish.",
    whoseWeights(record),
    !record.form &&
      (record.lead ??
        shortened(
          record.synthesis
            ?.slice(caveat?.length)
            .replace(/^#+ .*|[*`]/gm, "")
            .trim() ?? "",
          400,
        )),
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {RunRecord} record */
async function asMarkdown({ id }) {
  const path = `runs/${id}/markdown`;
  const { weights } = run;
  return (await (weights ? request("POST", path, { weights }) : request("GET", path))).blob();
}

/** @param {RunRecord} record */
function sendForm({ id }) {
  const send = onSubmit(({ to }) =>
    attempt(sending, async () => {
      sending.said = "Sending…";
      redraw();
      await request("POST", `runs/${id}/send`, { to }).finally(() =>
        Object.assign(sending, { said: "" }),
      );
      sending.said = "Sent.";
    }),
  );
  return html`<form class="stack tight send-to" @submit=${send}>
    <div class="row bottom">
      <label class="field grow">A mail account, a chat or a webhook
        <input name="to" required autocomplete="off" placeholder="mailtos://user:password@example.com?to=…">
      </label>
      <button ?disabled=${sending.said === "Sending…"}>Send the report</button><span class="muted small" role="status">${sending.said}</span>
    </div>
    ${problemNotice(sending.problem)}
  </form>`;
}
