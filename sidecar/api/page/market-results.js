// The market's list of cards, and how old it is.
import { byId, duration } from "./common.js";
import { itemCard } from "./market-item.js";

/** @typedef {import("./common.js").Json} Json */
/** @typedef {import("./market-item.js").View} View */

const OLD_SEC = 60;
const TICK_MS = 10_000;

const results = byId("results");
/** @type {WeakMap<Element, string>} What each card shows. */
const sources = new WeakMap();
/** When the oldest cards were read. By the wall clock, which goes on while a phone sleeps. */
let readAt = 0;

function showAge() {
  const seconds = (Date.now() - readAt) / 1000;
  byId("age").hidden = readAt === 0 || seconds < OLD_SEC;
  byId("age-text").textContent = `Results from ${seconds < 120 ? "a minute" : duration(seconds)} ago`;
}

/** @param {number} instant Or 0 while there are no results. */
function setReadAt(instant) {
  readAt = instant;
  byId("age-fault").textContent = "";
  showAge();
}

/**
 * @param {Json} item
 * @param {View} view
 */
function cardOf(item, view) {
  const card = itemCard(item, view);
  sources.set(card, JSON.stringify(item));
  return card;
}

export function clearItems() {
  results.replaceChildren();
  setReadAt(0);
}

/**
 * @param {Json[]} items
 * @param {View} view
 */
export function addItems(items, view) {
  const cards = items.map((item) => cardOf(item, view));
  results.append(...cards);
  if (readAt === 0) setReadAt(Date.now());
  else cards[0]?.focus({ preventScroll: true });
}

/**
 * An unchanged item keeps its card, with its folds, and the first of those in sight stays where it is.
 * @param {Json[]} items
 * @param {View} view
 */
export function renewItems(items, view) {
  const old = /** @type {HTMLElement[]} */ (Array.from(results.children));
  const unused = new Map(old.map((card) => [sources.get(card), card]));
  const cards = items.map((item) => {
    const source = JSON.stringify(item);
    const card = unused.get(source) ?? cardOf(item, view);
    unused.delete(source);
    return card;
  });
  const kept = new Set(cards);
  const anchor = old.find((card) => kept.has(card) && card.getBoundingClientRect().bottom > 0);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  // Whoever still sees the head of the list should see what is new there.
  const isScrolled = results.getBoundingClientRect().top < 0;
  const hadFocus = document.activeElement === byId("refresh");
  results.replaceChildren(...cards);
  setReadAt(Date.now());
  if (anchor && isScrolled) scrollBy(0, anchor.getBoundingClientRect().top - top);
  if (hadFocus) ((isScrolled && anchor) || cards[0])?.focus({ preventScroll: true });
}

setInterval(showAge, TICK_MS);
document.addEventListener("visibilitychange", showAge);
