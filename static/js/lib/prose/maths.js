/** Finds TeX in Markdown. Dollar signs are mostly money, so what is in doubt stays as written. */

/** @import { MarkdownIt, StateBlock, StateInline } from "markdown-it" */

const SPAN = new RegExp(
  [
    /\\\((?<round>(?:\\[^()]|[^\\]){1,4000}?)\\\)/,
    /\\\[(?<square>(?:\\[^[\]]|[^\\]){1,4000}?)\\\]/,
    /(?<!\$)\$\$(?<double>(?:\\.|\$\w{1,9}\$(?!\$)|[^\\$]){1,4000}?)\$\$(?!\$)/,
    // Not in "US$5" or "$HOME/$USER", but in "the $n$th".
    /(?<![$a-z\d])\$(?<single>(?:\\.|[^\\$\n]){1,1000})\$(?=(?:th|st|nd|rd|s)\b|[^$\w{]|$)/,
  ]
    .map((form) => form.source)
    .join("|"),
  "isy",
);
const SURELY_TEX = /\\[a-z]{2}|[\^_]\{|\^[\w+*-]/i;
const WORDS = /[\p{L}\d][.,;:!?)]*\s+\p{L}{2}|\p{L}{2}[.,;:!?]*\s+[\p{L}\d(]|^\s+\p{L}{2,}\s+$/u;
const NOT_IN_A_FORMULA = /\*\*|\?|[^\P{L}\p{sc=Latin}\p{sc=Greek}]|[-+/=,.:;_–—~]\s*$/u;
const SENTENCE = /(?<![\\\p{L}])(?:\p{L}{2,}[.,]? ){2}\p{L}{2}/u;
const MOST_BLOCK_LINES = 100;

/** @param {MarkdownIt} parser @param {(tex: string, display: boolean) => string | undefined} draw */
export function maths(parser, draw) {
  parser.inline.ruler.before("escape", "maths", withinALine);
  parser.block.ruler.after("blockquote", "maths", onItsOwnLines, {
    alt: ["paragraph", "blockquote", "list"],
  });
  parser.renderer.rules.maths = (tokens, index) => {
    const { content, markup, block } = tokens[index];
    // It is shown as written if it is not valid TeX, or until the library has loaded.
    const drawn = draw(content, block) ?? `<code>${parser.utils.escapeHtml(markup)}</code>`;
    return block ? `<div class="sideways" tabindex="0">${drawn}</div>` : drawn;
  };
}

/** @param {StateInline} state @param {boolean} silent */
function withinALine(state, silent) {
  const found = formulaAt(state.src, state.pos);
  if (!found || state.pos + found.markup.length > state.posMax) return false;
  if (!silent) Object.assign(state.push("maths", "math", 0), found);
  state.pos += found.markup.length;
  return true;
}

/** Its lines may look like list items or a heading's underline, so it is taken before them.
 * @param {StateBlock} state @param {number} first @param {number} end @param {boolean} silent */
function onItsOwnLines(state, first, end, silent) {
  const start = state.bMarks[first] + state.tShift[first];
  if (!["$$", "\\["].includes(state.src.slice(start, start + 2))) return false;
  const last = Math.min(end, first + MOST_BLOCK_LINES);
  const text = state.getLines(first, last, state.blkIndent, false).trimStart();
  const found = formulaAt(text, 0);
  if (!found) return false;
  const lines = found.markup.split("\n").length;
  const rest = text.slice(found.markup.length).split("\n")[0].trim();
  if (rest && lines === 1) return false; // it begins a sentence
  if (silent) return true;
  Object.assign(state.push("maths", "math", 0), found);
  if (rest) {
    state.push("paragraph_open", "p", 1);
    Object.assign(state.push("inline", "", 0), { content: rest, children: [] });
    state.push("paragraph_close", "p", -1);
  }
  state.line = first + lines;
  return true;
}

/** @param {string} text @param {number} start */
function formulaAt(text, start) {
  SPAN.lastIndex = start;
  const match = SPAN.exec(text);
  if (!match?.groups) return null;
  const { round, square, double, single } = match.groups;
  const content = round ?? square ?? double ?? single;
  if (square && !/[\\=+<>^_/]|^\s*\p{L}\s*$/u.test(square)) return null; // \[1\] or \[sic\]
  if (single && single !== single.trim() && !isPadded(single)) return null;
  if (/\n\s*\n/.test(content) && !/^ *\n/.test(content)) return null; // it was never closed
  return round || square || isFormula(content) ? { content, markup: match[0] } : null;
}

/** "$ x^2 $", unlike what lies between the signs of "5 $ or 6 $". @param {string} tex */
function isPadded(tex) {
  return /^ .* $/.test(tex) && SURELY_TEX.test(tex);
}

/** Whether what lies between two dollar signs reads as one formula. @param {string} tex */
function isFormula(tex) {
  if (tex.includes("`") || (!/\\(?:left|right|[{}])/.test(tex) && !isBalanced(tex))) return false;
  if (SURELY_TEX.test(tex)) return !SENTENCE.test(tex.replace(/\{[^{}]*\}/g, "{}"));
  if (/^[<=>]$/.test(tex)) return true;
  if (NOT_IN_A_FORMULA.test(tex) || !/[\p{L}\d]/u.test(tex)) return false;
  return /^\s*\p{L}[^=.,:]*=/u.test(tex) || !WORDS.test(tex);
}

/** Either kind closes the other, as in the interval [0, 1). @param {string} tex */
function isBalanced(tex) {
  let depth = 0;
  for (const [bracket] of tex.matchAll(/[()[\]]/g)) {
    depth += "([".includes(bracket) ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0;
}
