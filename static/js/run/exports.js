/** Under the tree: replaying a run, asking it again, and taking it away as a file. */
import { html } from "lit-html";
import { request } from "../lib/api.js";
import { download } from "../lib/controls.js";
import { attempt } from "../lib/view.js";
import { asPng, asSvg } from "../tree/image.js";
import { reuse } from "./actions.js";
import { open, run, shownRound } from "./state.js";
import { whoseWeights } from "./weights.js";

/** @import { RunRecord } from "../types.js" */

/** @param {RunRecord} record @param {SVGSVGElement} tree */
export function exportsView(record, tree) {
  const name = `consensus-${record.id}`;
  const svg = () => asSvg(tree, record.question, caption(record));
  const png = () => attempt(run, async () => download(await asPng(svg()), `${name}.png`));
  const report = () => attempt(run, async () => download(await asMarkdown(record), `${name}.md`));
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
    </div>
  </footer>`;
}

/** What the picture must say of itself, as the page around it is left behind. @param {RunRecord} record */
function caption(record) {
  const { rounds, status, caveat } = record;
  return [
    rounds.length > 1 && `Round ${shownRound(record).round} of ${rounds.length}.`,
    status === "finished" ? caveat : "This run did not finish.",
    whoseWeights(record),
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
