/** Keeps the keyboard's place when a page is drawn again. It never lands on a button, where one
 * more Enter could pay for something. */

const started = new WeakSet();

/** The focused element and those that hold it, from the inside out. */
export function aroundTheFocus() {
  const found = [];
  for (let each = document.activeElement; each?.closest("main"); each = each.parentElement)
    found.push(each);
  return found;
}

/** Where nothing has the focus, it goes to a new `data-start`, or else stays where it was lost.
 * @param {HTMLElement} main @param {Element[]} around from before the drawing */
export function keepFocus(main, around) {
  const start = main.querySelector("[data-start]");
  const isNew = start && !started.has(start);
  if (start) started.add(start);
  const held = document.activeElement;
  const isFree = held === document.body || (isNew && held?.matches("h1, main, .card"));
  if (!isFree) return;
  const place = isNew
    ? start
    : around.find((each) => each.isConnected && each.matches("section, .card, main"));
  if (!(place instanceof HTMLElement)) return;
  if (place.tabIndex < 0) place.tabIndex = -1;
  place.focus({ preventScroll: true });
}
