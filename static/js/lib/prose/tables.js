/** Tables that keep every word, break no figure, and scroll sideways where they do not fit. */

/** @import { MarkdownIt, StateCore, Token } from "markdown-it" */

const SHORT_CELL = 16; // characters; so "1 299,00 € / mo" stays on one line
const LONG_CELL = 40;
const LINE_BREAK = /<\/?br\s*\/?>/i;

/** @param {MarkdownIt} parser */
export function tables(parser) {
  parser.core.ruler.after("block", "spare cells", keepSpareCells);
  parser.core.ruler.push("cells", (state) => {
    state.tokens.forEach((token, index) => {
      if (token.type === "th_open" || token.type === "td_open")
        layOut(state, token, state.tokens[index + 1]);
    });
  });
  parser.renderer.rules.table_open = () => '<div class="sideways" tabindex="0"><table>';
  parser.renderer.rules.table_close = () => "</table></div>";
}

/** Markdown drops the cells that a row has beyond its header's. @param {StateCore} state */
function keepSpareCells({ src, tokens }) {
  const lines = src.split("\n");
  /** @type {Token[]} */
  let cells = [];
  let row = "";
  for (const token of tokens) {
    if (token.type === "tr_open") [cells, row] = [[], token.map ? lines[token.map[0]] : ""];
    if (token.type === "inline") cells.push(token);
    if (token.type !== "tr_close") continue;
    const inner = row
      .replace(/^[\s>]*\|?/, "")
      .trimEnd()
      .replace(/(?<!\\)\|$/, "");
    const written = inner.split(/(?<!\\)\|/);
    if (written.length <= cells.length) continue;
    // The spare bars are often within a cell, as in $|x|$, and those have no spaces around them.
    const spaced = inner.split(" | ");
    const texts = spaced.length === cells.length ? spaced : written;
    texts.push(texts.splice(cells.length - 1).join("|"));
    cells.forEach((cell, index) => {
      cell.content = texts[index].trim().replaceAll("\\|", "|");
    });
  }
}

/** @param {StateCore} state @param {Token} cell @param {Token} words */
function layOut(state, cell, words) {
  const alignment = String(cell.attrGet("style") ?? "").split(":")[1];
  cell.attrs = alignment ? [["align", alignment]] : [];
  const longest = words.content.split(LINE_BREAK).reduce((n, line) => Math.max(n, line.length), 0);
  if (longest <= SHORT_CELL) cell.attrSet("class", "short");
  if (longest >= LONG_CELL) cell.attrSet("class", "long");
  // A cell has no other way to hold two lines. Elsewhere, <br> is a word like any other.
  words.children = (words.children ?? []).flatMap((child) => {
    if (child.type !== "text") return [child];
    return child.content.split(LINE_BREAK).flatMap((content, index) => {
      const text = Object.assign(new state.Token("text", "", 0), { content });
      return index ? [new state.Token("hardbreak", "br", 0), text] : [text];
    });
  });
}
