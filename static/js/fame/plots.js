/** The track record in pictures. */
import "d3";
import { html, nothing, svg } from "lit-html";
import { axes } from "../lib/figures.js";
import { percent, shortened, shortName } from "../lib/format.js";

/** @import { Accuracy, Bin, Pair } from "../types.js" */

const LINE = 10;

/** Free models stand apart at the left, as a log scale has no zero. @param {Accuracy[]} models */
export function againstCost(models) {
  const priced = models.filter(({ cost_usd }) => cost_usd !== null);
  if (priced.length < 2) return nothing;
  const costs = priced.map(({ cost_usd }) => 1000 * (cost_usd ?? 0));
  const [least = 1, most = 1] = d3.extent(costs.filter(Boolean));
  const x = d3.scaleLog([least / 3, most * 1.5], [44, 250]);
  const y = d3.scaleLinear([d3.min(priced, ({ right }) => right.low) ?? 0, 1], [190, 10]).nice(5);
  let floor = 0;
  const dots = priced
    .map((model, at) => ({
      ...model,
      x: costs[at] ? x(costs[at]) : 46,
      y: y(model.right.rate ?? 0),
      cost: costs[at],
    }))
    .sort((a, b) => a.y - b.y)
    .map((dot, place, all) => {
      floor = Math.min(Math.max(floor + LINE, dot.y), 190 - LINE * (all.length - 1 - place));
      return { ...dot, label: floor };
    });
  const words = dots.map(
    ({ name, right, cost }) =>
      `${shortName(name)}: ${percent(right.rate ?? 0)} right, $${cost.toFixed(2)}`,
  );
  const ticks = x.ticks().filter((tick) => /^[13]e/.test(tick.toExponential()));
  return html`<div class="stack tight"><h3>Accuracy against cost</h3>
    <svg class="plot" viewBox="0 0 364 228" role="img" aria-label=${words.join("; ")}>
      ${axes(
        x,
        y,
        ticks.map((tick) => [tick, `$${tick}`]),
        "The cost of 1,000 votes. A band is a 95% interval.",
      )}
      ${dots.map(
        (
          dot,
          at,
        ) => svg`<path class="grid" d="M${dot.x} ${dot.y}L256 ${dot.label}"/><text x="259" y=${dot.label + 3}>${shortened(shortName(dot.name), 21)}</text>
          <path class="range" d="M${dot.x} ${y(dot.right.low)}V${y(dot.right.high)}"/><circle cx=${dot.x} cy=${dot.y} r="3.5"><title>${words[at]}</title></circle>`,
      )}
    </svg>
  </div>`;
}

/** @param {Bin[]} bins */
export function calibration(bins) {
  if (!bins.length) return nothing;
  const [x, y] = [d3.scaleLinear([44, 344]), d3.scaleLinear([190, 10])];
  const words = bins.map(
    ({ said, happened }) => `said ${percent(said)}, true ${percent(happened.rate ?? 0)}`,
  );
  return html`<div class="stack tight"><h3>Is the earned probability honest?</h3>
    <svg class="plot" viewBox="0 0 364 228" role="img" aria-label="Calibration: ${words.join("; ")}">
      ${axes(
        x,
        y,
        x.ticks(5).map((tick) => [tick, percent(tick)]),
        "What it said (across), and how often that came true (up)",
      )}
      <path class="ideal" d="M${x(0)} ${y(0)}L${x(1)} ${y(1)}"/>
      ${bins.map(({ said, happened: { low, high, rate } }) => svg`<path class="range" d="M${x(said)} ${y(low)}V${y(high)}"/><circle cx=${x(said)} cy=${y(rate ?? 0)} r="3.5"/>`)}
    </svg>
  </div>`;
}

/** A square for each two models, the darker the more they are wrong together. @param {Pair[]} pairs */
export function errorGrid(pairs) {
  const models = [...new Set(pairs.flatMap((pair) => pair.models))];
  const size = Math.min(22, 240 / models.length);
  const place = (/** @type {string} */ model) => models.indexOf(model) * size;
  const said = (/** @type {Pair} */ pair) =>
    `${pair.models.map(shortName).join(" and ")}: r = ${pair.correlation.toFixed(2)}`;
  return html`<svg class="plot" viewBox="0 0 364 ${models.length * size + 16}" role="img" aria-label=${pairs.slice(0, 5).map(said).join("; ")}>
    ${models.map((model, at) => svg`<text x="118" y=${place(model) + size / 2 + 3} text-anchor="end">${shortened(shortName(model), 19)} ${at + 1}</text><text x=${122 + place(model) + size / 2} y=${models.length * size + 11} text-anchor="middle">${at + 1}</text>`)}
    ${pairs.flatMap((pair) => [pair.models, pair.models.toReversed()].map(([a, b]) => svg`<rect x=${122 + place(a)} y=${place(b)} width=${size - 1} height=${size - 1} rx="2" fill-opacity=${Math.max(0.05, pair.correlation)}><title>${said(pair)}</title></rect>`))}
  </svg>
  <p class="muted small">The stronger a square, the more often those two are wrong together. The most alike are ${said(pairs[0])}.</p>`;
}
