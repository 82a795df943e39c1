/** Small figures for shares that rest on few trials. */
import { html, svg } from "lit-html";
import { percent } from "./format.js";

/** A dot for the share, on a band for its 95% interval. @param {import("../types.js").Rate} rate */
export function rateView({ rate, low, high, wins, contests }, { from = 0, digits = 0 } = {}) {
  if (rate === null) return html`<span class="muted">–</span>`;
  const at = (/** @type {number} */ share) => (100 * Math.max(0, share - from)) / (1 - from);
  return html`<span class="rate" title="95% interval: ${percent(low)} to ${percent(high)}">
    <strong>${(rate * 100).toFixed(digits)}%</strong>
    <span class="interval" role="img" aria-label="between ${percent(low)} and ${percent(high)}">
      <span class="band" .style=${`left: ${at(low)}%; right: ${100 - at(high)}%`}></span><span class="dot" .style=${`left: ${at(rate)}%`}></span>
    </span>
    <span class="muted small">${wins.toLocaleString("en")} of ${contests.toLocaleString("en")}</span>
  </span>`;
}

/** @param {string} label @param {string[]} headings @param {unknown[][]} rows the first cell heads its row */
export function table(label, headings, rows) {
  return html`<div class="scrolls" tabindex="0" role="region" aria-label=${label}><table>
    <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map(([first, ...cells]) => html`<tr><th scope="row">${first}</th>${cells.map((cell) => html`<td class="unwrapped">${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

/** Of a plot whose height is a share.
 * @param {d3.ScaleContinuousNumeric<number, number>} x @param {d3.ScaleLinear<number, number>} y
 * @param {[number, string][]} ticks across, with their labels @param {string} caption */
export function axes(x, y, ticks, caption) {
  const [[left, right], [foot]] = [x.range(), y.range()];
  return svg`${y.ticks(5).map((tick) => svg`<path class="grid" d="M${left} ${y(tick)}H${right}"/><text x=${left - 6} y=${y(tick) + 3} text-anchor="end">${y.tickFormat(5, "%")(tick)}</text>`)}
    ${ticks.map(([tick, label]) => svg`<text x=${x(tick)} y=${foot + 14} text-anchor="middle">${label}</text>`)}
    <text x=${left} y=${foot + 30}>${caption}</text>`;
}
