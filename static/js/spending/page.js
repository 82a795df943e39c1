/** What the last 30 days have cost, by day and by provider. */
import "d3";
import { html, nothing, svg } from "lit-html";
import { api } from "../lib/api.js";
import { table } from "../lib/figures.js";
import { dollars, percent } from "../lib/format.js";
import { attempt, mount, problemNotice } from "../lib/view.js";

/** @import { Spending } from "../types.js" */

/** @type {{spending: Spending | null, problem: Error | null}} */
const page = { spending: null, problem: null };
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

function view() {
  const total = d3.sum(Object.values(page.spending?.usd ?? {}));
  const empty = html`<p class="card empty muted">Nothing has been paid in the last 30 days. <a href="/">Ask a question.</a></p>`;
  return html`<div class="stack sheet"><h1>Spending</h1>${problemNotice(page.problem)}
    ${page.spending ? (total ? spendingView(page.spending, total) : empty) : nothing}
  </div>`;
}

/** @param {Spending} spending @param {number} total */
function spendingView(spending, total) {
  const rows = Object.entries(spending.usd).map(([name, usd], place) => [
    html`<span class="swatch" data-tone="option:${place % 20}:"></span> ${name}`,
    dollars(usd),
    percent(usd / total),
  ]);
  return html`<section class="card stack"><h2>${dollars(total)} in the last 30 days</h2>
    ${bars(spending)}${table("By provider", ["Provider", "Cost", "Share"], rows)}
    <p class="muted small">This is what your stored runs cost, so it leaves out deleted runs and models of unknown price. Your provider's bill is the last word.</p>
  </section>`;
}

/** @param {Spending} spending */
function bars({ days, usd }) {
  const width = Math.min(innerWidth - 50, 660);
  const totals = days.map((day) => d3.sum(Object.values(day.usd)));
  const x = d3.scaleBand(d3.range(days.length), [46, width - 14]).padding(0.2);
  const y = d3.scaleLinear([0, d3.max(totals) ?? 0], [150, 8]).nice(4);
  const dated = (/** @type {number} */ at) => DAY.format(new Date(days[at].day));
  const words = totals.flatMap((sum, at) => (sum ? [`${dated(at)}: ${dollars(sum)}`] : []));
  const bar = (/** @type {Spending["days"][0]} */ day, /** @type {number} */ at) => {
    let top = 0;
    return Object.keys(usd).map((name, place) => {
      const own = day.usd[name] ?? 0;
      top += own;
      return own
        ? svg`<rect data-tone="option:${place % 20}:" x=${x(at) ?? 0} y=${y(top)} width=${x.bandwidth()} height=${y(0) - y(own)}><title>${dated(at)}, ${name}: ${dollars(own)}</title></rect>`
        : nothing;
    });
  };
  return html`<svg class="plot full" viewBox="0 0 ${width} 170" role="img" aria-label=${words.join("; ")}>
    ${y.ticks(4).map((tick) => svg`<path class="grid" d="M46 ${y(tick)}H${width - 14}"/><text x="40" y=${y(tick) + 3} text-anchor="end">${y.tickFormat(4, "$f")(tick)}</text>`)}
    ${days.map(bar)}
    ${[1, 8, 15, 22, 29].map((at) => svg`<text x=${(x(at) ?? 0) + x.bandwidth() / 2} y="164" text-anchor="middle">${dated(at)}</text>`)}
  </svg>`;
}

document.title = "Spending · Consensus";
mount(view);
attempt(page, async () => {
  page.spending = await api("GET", `spending?east_minutes=${-new Date().getTimezoneOffset()}`);
});
