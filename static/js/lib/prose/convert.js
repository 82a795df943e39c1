/** Markdown as models write it, turned into safe elements with no word or sign lost. */
import purify from "dompurify";
import createParser from "markdown-it";
import { maths } from "./maths.js";
import { tables } from "./tables.js";

/** @import { MarkdownIt } from "markdown-it" */

const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{scx=Thai}\uff01-\uff60]/u;

/** @param {(tex: string, display: boolean) => string | undefined} drawMaths */
export function converter(drawMaths) {
  // A reference such as "[1]: https://…" would be hidden, and models list their sources so.
  const parser = new createParser({ html: false, breaks: true }).disable(["image", "reference"]);
  parser.use(maths, drawMaths).use(tables).use(asterisks);
  parser.renderer.rules.link_open = (tokens, index, options, _, renderer) => {
    tokens[index].attrs?.push(["target", "_blank"], ["rel", "noreferrer"]);
    return renderer.renderToken(tokens, index, options);
  };
  return (/** @type {string} */ text) =>
    purify.sanitize(parser.render(text), {
      RETURN_DOM_FRAGMENT: true,
      ADD_ATTR: ["target"],
      ADD_TAGS: ["semantics", "annotation"],
    }) ?? new DocumentFragment();
}

/** Markdown tells emphasis by the spaces around it, which fails in "**注意：**価格" and "2*3*4".
 * @param {MarkdownIt} parser */
function asterisks(parser) {
  parser.inline.State = class extends parser.inline.State {
    /** @override @param {number} start @param {boolean} canSplitWord */
    scanDelims(start, canSplitWord) {
      const run = super.scanDelims(start, canSplitWord);
      if (!canSplitWord) return run; // underscores
      const before = this.src[start - 1] ?? " ";
      const after = this.src[start + run.length] ?? " ";
      if (UNSPACED.test(before + after))
        return { ...run, can_open: /\S/.test(after), can_close: /\S/.test(before) };
      const operand = run.length === 1 ? /[a-z\d(]/i : /[\d(]/;
      const multiplies = /[a-z\d)]/i.test(before) && operand.test(after);
      return {
        ...run,
        can_open: run.can_open && !multiplies,
        can_close: run.can_close || before === ":",
      };
    }
  };
}
