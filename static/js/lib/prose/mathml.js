/** TeX as MathML, which needs no fonts or inline styles: the content security policy forbids them. */
import katex from "katex";

// Chromium ignores `mathvariant`, so these letters are swapped for Unicode's own. Each alphabet
// has a block, less the letters that Unicode already had elsewhere.
const ALPHABETS = new Map([
  ["double-struck", { letters: 0x1d538, digits: 0x1d7d8, elsewhere: "ℂℍℕℙℚℝℤ" }],
  ["script", { letters: 0x1d49c, elsewhere: "ℬℰℱℋℐℒℳℛℯℊℴ" }],
  ["fraktur", { letters: 0x1d504, elsewhere: "ℭℌℑℜℨ" }],
]);
const LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const ONLY_ON_DISPLAY = /\\tag|\\begin\{(?:align|alignat|equation|gather|split|CD)\*?\}/;

/** Undefined if it is not valid TeX. @param {string} tex @param {boolean} display */
export function mathml(tex, display) {
  // Models mean per cent and dollars by these, where TeX would begin a comment or stop.
  const source = tex.replace(/\\.|(%|\$(?=\d[\d.,]*(?![\d.,]*\$)))/gs, (all, sign) =>
    sign ? `\\${sign}` : all,
  );
  try {
    return katex
      .renderToString(source, {
        displayMode: display || ONLY_ON_DISPLAY.test(tex),
        output: "mathml",
        strict: false,
        maxSize: 10,
      })
      .replace(/ style="[^"]*"/g, "")
      .replace(/mathvariant="([\w-]+)">(\w+)</g, (all, variant, text) =>
        ALPHABETS.has(variant) ? `mathvariant="normal">${restyled(text, variant)}<` : all,
      );
  } catch {
    return undefined;
  }
}

/** @param {string} text @param {string} variant */
function restyled(text, variant) {
  const { letters = 0, digits = 0x30, elsewhere = "" } = ALPHABETS.get(variant) ?? {};
  return text.replace(/[a-z\d]/gi, (plain) => {
    if (!LATIN.includes(plain)) return String.fromCodePoint(digits + Number(plain));
    const early = [...elsewhere].find((letter) => letter.normalize("NFKC") === plain);
    return early ?? String.fromCodePoint(letters + LATIN.indexOf(plain));
  });
}
