/** @param {number} amount */
export function dollars(amount) {
  if (amount > 0 && amount < 0.0001) return "under $0.0001";
  return `$${amount.toFixed(amount >= 0.1 || amount === 0 ? 2 : 4)}`;
}

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} seconds since 1970 */
export function when(seconds) {
  return new Date(seconds * 1000).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 100 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

/** A seat's id without its route and maker. @param {string} id */
export function shortName(id) {
  return id.slice(id.indexOf(":") + 1).replace(/^.*\//, "");
}

/** The start of a text, with a mark where it was cut. @param {string} text @param {number} most */
export function shortened(text, most) {
  return text.length > most
    ? `${text
        .slice(0, most)
        .replace(/\p{Surrogate}$/u, "")
        .trimEnd()}…`
    : text;
}

const SCALED = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 7, useGrouping: "min2" });

/** A number in little room. Four digits take no comma, as they may be a year. @param {number} value */
export function figure(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size && size < 1e-4)) return value.toExponential(1).replace(".0", "");
  return (size >= 1e6 ? SCALED : PLAIN).format(value);
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/** @param {string} word */
export function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** @param {import("../types.js").RunRecord["options"][0]} option */
export function optionName(option) {
  return typeof option === "string" ? option : option.name;
}

export const KINDS = ["code", "analysis", "writing", "factual", "planning", "other"];
