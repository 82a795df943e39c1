/** Draws the tree with D3, and moves it from one picture to the next. */
import "d3";
import { isDecided, letterOf, MARKS } from "../lib/legend.js";
import { layOut } from "./layout.js";
import { fit, widthOf } from "./text.js";

/** @import { Link, Picture, Place } from "./layout.js" */
/** @typedef {d3.Selection<any, any, any, any>} Nodes */
/** @typedef {ReturnType<typeof layOut>} Layout */

const HOP_MS = 320;
const MOVE_MS = 350;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const curve = d3.linkHorizontal();

export class Tree {
  /** @type {Picture | undefined} */
  #picture;
  /** @type {string | null} */
  #selected = null;
  /** What each node last showed, so that a frame redraws only what it changed. */
  #drawn = d3.local();
  #shape = "";
  #width = 0;

  /** @param {(seat: string) => void} onSelect */
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.svg = d3
      .create("svg")
      .attr("class", "tree")
      .attr("role", "group")
      .attr("aria-label", "Vote tree");
    this.links = this.svg.append("g").attr("aria-hidden", "true");
    this.sparks = this.svg.append("g").attr("aria-hidden", "true");
    this.nodes = this.svg.append("g");
    this.element = /** @type {SVGSVGElement} */ (this.svg.node());
    new ResizeObserver(([entry]) => {
      const width = Math.round(entry.contentRect.width);
      if (width === this.#width) return;
      this.#width = width;
      this.#shape = "";
      requestAnimationFrame(() => this.#picture && this.draw(this.#picture, this.#selected));
    }).observe(this.element);
  }

  /** @param {Picture} picture @param {string | null} selected */
  draw(picture, selected) {
    this.#picture = picture;
    this.#selected = selected;
    const width = this.#width || this.element.clientWidth;
    if (!width) return;
    const layout = layOut(picture, width);
    const shape = JSON.stringify(
      picture.providers.map((p) => [p.weight, p.seats.map((seat) => seat.id)]),
    );
    const glide = Boolean(this.#shape) && !stillness.matches;
    const reshaped = shape !== this.#shape;
    this.#shape = shape;
    if (reshaped)
      this.svg
        .attr("viewBox", `0 0 ${width} ${layout.height}`) // so that it fits a printed page
        .attr("height", layout.height)
        .classed("narrow", layout.narrow)
        .classed("tall", layout.height > 620);

    /** @param {Nodes} nodes @param {string} name @param {(node: any) => string} value */
    const place = (nodes, name, value) => {
      nodes
        .filter(function () {
          return !this.hasAttribute(name);
        })
        .attr(name, value);
      if (reshaped && glide) nodes.transition().duration(MOVE_MS).attr(name, value);
      else if (reshaped) nodes.interrupt().attr(name, value);
    };
    const at = (/** @type {Place} */ { x, y }) => `translate(${x},${y})`;

    for (const [kind, data] of /** @type {const} */ ([
      ["trunk", layout.providers.flatMap(({ strands }) => strands)],
      ["twig", layout.seats],
    ])) {
      const ribbons = this.links
        .selectAll(`.${kind}`)
        .data(
          /** @type {{id: string, tone: string, link: Link}[]} */ (data),
          (node) => /** @type {any} */ (node).id,
        )
        .join("path");
      this.#changed(ribbons, ({ tone, link }) => [tone, link.width])
        .attr(
          "class",
          ({ tone }) =>
            `ribbon ${kind} ${isDecided(tone) ? "decided" : isAbsent(tone) ? "absent" : ""}`,
        )
        .attr("data-tone", ({ tone }) => tone)
        .attr("stroke-width", ({ tone, link }) =>
          isAbsent(tone) ? 1.2 : Math.max(1.2, link.width - 0.6),
        );
      place(ribbons, "d", ({ link }) => curve(link) ?? "");
    }
    place(this.#drawRoot(picture, layout), "transform", at);
    place(this.#drawProviders(layout), "transform", at);
    place(this.#drawSeats(layout, width, glide && !reshaped), "transform", at);
  }

  /** @param {Picture} picture @param {Layout} layout */
  #drawRoot({ providers: _, ...picture }, { root, narrow, pillX }) {
    const node = this.#join("root", [{ ...picture, ...root, id: "root" }], (entered) => {
      entered.attr("role", "img").append("circle").attr("class", "rim");
    });
    const changed = this.#changed(node);
    const ring = narrow ? 4 : 7;
    const arc = d3
      .arc()
      .innerRadius(root.r - ring)
      .outerRadius(root.r)
      .cornerRadius(2);
    const slices = d3.pie().sort(null).padAngle(0.04)(picture.arcs.map(([, weight]) => weight));
    changed
      .attr("data-verdict", picture.verdict)
      .attr("data-answer", picture.answer)
      .attr("aria-label", `${picture.name}. ${picture.note}`);
    changed.select(".rim").attr("r", root.r + 3);
    changed
      .selectAll(".arc")
      .data(slices)
      .join("path")
      .attr("class", "arc")
      .attr("data-tone", (_slice, index) => picture.arcs[index][0])
      .attr("d", (slice) => arc(/** @type {any} */ (slice)));
    paint(changed, root.r - ring - (narrow ? 3 : 5));
    const size = narrow ? 12 : 17.5;
    const name = fit(picture.name, pillX - 8, size);
    changed
      .select(".name")
      .attr("y", root.r + (narrow ? 18 : 26))
      .attr("x", Math.max(0, widthOf(name, size) / 2 - root.x))
      .text(name);
    changed
      .select(".note")
      .attr("y", root.r + 43)
      .text(narrow ? "" : picture.note);
    return node;
  }

  /** @param {Layout} layout */
  #drawProviders({ providers, pillWidth, narrow }) {
    const nodes = this.#join(
      "provider",
      providers.map(({ seats: _, ...provider }) => provider),
      (entered) => {
        entered.attr("role", "img").append("rect").attr("class", "pill");
      },
    );
    const changed = this.#changed(nodes).attr("data-provider", ({ id }) => id);
    const inset = (/** @type {{half: number}} */ { half }) => (narrow ? 14 : half);
    const textX = narrow ? 13 : 20;
    changed.attr(
      "aria-label",
      ({ name, note, stance }) => `${name}, ${note}${stance ? `: ${stance}` : ""}`,
    );
    changed
      .selectAll(".slice")
      .data(({ parts, r }) =>
        d3
          .pie()
          .sort(null)(parts.map((/** @type {[string, number]} */ [, seats]) => seats))
          .map((slice, index) => ({
            ...slice,
            tone: parts[index][0],
            innerRadius: 0,
            outerRadius: r,
          })),
      )
      .join("path")
      .attr("class", "slice")
      .attr("data-tone", ({ tone }) => tone)
      .attr("d", d3.arc());
    changed
      .select(".pill")
      .attr("x", (node) => -inset(node))
      .attr("y", ({ half }) => -half)
      .attr("width", pillWidth)
      .attr("height", ({ half }) => 2 * half)
      .attr("rx", ({ half }) => half);
    paint(changed);
    const room = (/** @type {{half: number}} */ node) => pillWidth - inset(node) - textX - 6;
    changed
      .select(".name")
      .attr("x", textX)
      .attr("y", -1.5)
      .text((node) => fit(node.name, room(node), narrow ? 11.5 : 13));
    changed
      .select(".note")
      .attr("x", textX)
      .attr("y", 11)
      .text((node) => fit(node.note, room(node), narrow ? 10 : 11));
    return nodes;
  }

  /** @param {Layout} layout @param {number} width @param {boolean} animated */
  #drawSeats({ seats, providers, narrow }, width, animated) {
    const nodes = this.#join("seat", seats, (entered) => {
      entered
        .attr("role", "button")
        .attr("tabindex", 0)
        .attr("data-seat", ({ id }) => id)
        .append("title");
      entered
        .append("rect")
        .attr("class", "hit")
        .attr("rx", 9)
        .attr("x", -17)
        .attr("y", -19)
        .attr("height", 38);
      entered
        .on("click", (_event, { id }) => this.onSelect(id))
        .on("keydown", (event, { id }) => this.#press(event, id));
    });
    nodes.attr("aria-pressed", ({ id }) => String(id === this.#selected));
    const changed = this.#changed(nodes);
    changed.each((seat, index, elements) => {
      const before = elements[index].dataset.tone;
      if (!animated || !isDecided(seat.tone) || !["running", "waiting"].includes(before)) return;
      const trunk = providers.find((provider) => provider.seats.includes(seat));
      for (const [hop, link] of [seat.link, trunk?.link ?? seat.link].entries())
        this.#spark(link, seat.tone, hop);
    });
    const gap = narrow ? 15 : 20;
    const textX = (/** @type {{avatar?: string}} */ { avatar }) => gap + (avatar ? 28 : 0);
    const room = (/** @type {Place & {avatar?: string}} */ seat) =>
      width - seat.x - textX(seat) - 6;
    const avatars = changed
      .selectAll(".avatar")
      .data(({ avatar }) => (avatar ? [avatar] : []))
      .join((enter) => {
        const entered = enter.append("g").attr("class", "avatar");
        entered.append("circle").attr("r", 12);
        entered.append("text").attr("dy", "0.36em");
        return entered;
      });
    avatars
      .attr("transform", `translate(${gap + 10},0)`)
      .select("text")
      .text(String);
    const [nameSize, noteSize] = narrow ? [11.5, 10.5] : [13, 11.5];
    changed
      .attr("data-vote", ({ vote }) => vote)
      .classed("moved", ({ moved }) => moved)
      .classed("carried", ({ carried }) => carried);
    changed
      .select("title")
      .text(({ name, standing, note }) => [name, standing, note].filter(Boolean).join(". "));
    changed.select(".hit").attr("width", ({ x }) => width - x + 15);
    paint(changed);
    changed
      .select(".name")
      .attr("x", textX)
      .attr("y", ({ standing, note }) => (standing || note ? -2.5 : 4.5))
      .text((seat) => fit(seat.name, room(seat), nameSize));
    changed
      .select(".note")
      .attr("x", textX)
      .attr("y", 12)
      .each(function (seat) {
        const line = fit(
          [seat.standing, seat.note].filter(Boolean).join(" · "),
          room(seat),
          noteSize,
        );
        const parts = [line.slice(0, seat.standing.length), line.slice(seat.standing.length)];
        d3.select(this)
          .selectAll("tspan")
          .data(parts)
          .join("tspan")
          .classed("standing", (_part, index) => !index)
          .text(String);
      });
    return nodes;
  }

  /** @param {string} kind @param {any[]} data @param {(entered: Nodes) => void} backdrop @returns {Nodes} */
  #join(kind, data, backdrop) {
    return this.nodes
      .selectAll(`.${kind}`)
      .data(data, (node) => /** @type {any} */ (node).id)
      .join((enter) => {
        const entered = enter.append("g").attr("class", kind).call(backdrop);
        for (const [tag, name] of [
          ["circle", "halo"],
          ["circle", "disc"],
          ["path", "mark"],
          ["text", "letter"],
          ["text", "name"],
          ["text", "note"],
        ]) {
          entered.append(tag).attr("class", name);
        }
        return entered;
      });
  }

  /** @param {Nodes} nodes @param {(node: any) => unknown} shown @returns {Nodes} */
  #changed(nodes, shown = (node) => node) {
    return nodes.filter((node, index, elements) => {
      const now = JSON.stringify(shown(node));
      const before = this.#drawn.get(elements[index]);
      this.#drawn.set(elements[index], now);
      return now !== before;
    });
  }

  /** A vote on its way up. @param {Link} link @param {string} tone @param {number} hop */
  #spark({ source: [x0, y0], target: [x1, y1], width }, tone, hop) {
    const middle = (x0 + x1) / 2;
    const bezier = (/** @type {number[]} */ [a, b, c, d], /** @type {number} */ t) =>
      (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t ** 2 * c + t ** 3 * d;
    this.sparks
      .append("circle")
      .attr("class", "spark")
      .attr("data-tone", tone)
      .transition()
      .delay(hop * HOP_MS)
      .duration(HOP_MS)
      .ease(d3.easeSinInOut)
      .attrTween("r", () => () => String(Math.max(3.5, width / 2)))
      .attrTween("cx", () => (t) => String(bezier([x0, middle, middle, x1], t)))
      .attrTween("cy", () => (t) => String(bezier([y0, y0, y1, y1], t)))
      .remove();
  }

  /** @param {KeyboardEvent} event @param {string} id */
  #press(event, id) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter" && event.key !== " ") return;
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const seats = /** @type {SVGGElement[]} */ (this.nodes.selectAll(".seat").nodes());
    if (step) seats[seats.findIndex((seat) => seat.dataset.seat === id) + step]?.focus();
    else this.onSelect(id);
  }
}

/** @param {string} tone */
function isAbsent(tone) {
  return ["failed", "skipped", "cancelled", "ABSTAIN"].includes(tone);
}

/** @param {Nodes} nodes @param {number} [radius] */
function paint(nodes, radius) {
  const scale = (/** @type {Place} */ { r }) => `scale(${(radius ?? r) / 10.5})`;
  nodes.attr("data-tone", ({ tone }) => tone).classed("decided", ({ tone }) => isDecided(tone));
  for (const circle of [".disc", ".halo"]) nodes.select(circle).attr("r", ({ r }) => radius ?? r);
  nodes
    .select(".mark")
    .attr("d", ({ tone }) => MARKS[tone] ?? "")
    .attr("transform", scale);
  nodes
    .select(".letter")
    .attr("dy", "0.36em")
    .attr("transform", scale)
    .text(({ tone }) => letterOf(tone));
}
