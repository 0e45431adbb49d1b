// One item of the market, as a card.
import { element, number, playerText } from "./common.js";

/** @typedef {import("./common.js").Json} Json */
/** @typedef {{ words: string[], bounded: string[], namesShard: boolean }} View What to mark and to show. */

const WORD = /([\p{L}\p{N}\p{M}]+)/u;
const LINES_SHOWN = 8;

/** @param {string} text */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {string} text */
const wordsOf = (text) => folded(text).split(WORD).filter((part) => WORD.test(part));

/** @param {string} line */
export const propertyName = (line) => wordsOf(line.replace(/\d+/g, " ")).join(" ");

/**
 * The marks only come near the search's own rules: of the plurals they know a final "s".
 * @param {URLSearchParams} search
 * @param {boolean} namesShard
 * @returns {View}
 */
export function viewOf(search, namesShard) {
  const words = wordsOf((search.get("q") ?? "").replace(/['’]s\b/gi, "")).map((word) => word.replace(/(..[^s])s$/, "$1"));
  return { words, bounded: [...search.getAll("min"), ...search.getAll("max")].map(propertyName), namesShard };
}

/**
 * A player's text, with a mark on each word that the search found.
 * @param {unknown} value
 * @param {string[]} words
 */
function marked(value, words) {
  const text = playerText(value, 300);
  const parts = (text.textContent ?? "").split(WORD);
  text.replaceChildren(...parts.map((part) => (words.some((word) => folded(part).startsWith(word)) ? element("mark", "", part) : part)));
  return text;
}

/**
 * A long list folds its end away, unless the search found something there.
 * @param {string} className
 * @param {HTMLElement[]} lines
 */
function list(className, lines) {
  if (lines.length <= LINES_SHOWN + 1) return lines.length > 0 && element("ul", className, ...lines);
  const rest = element("ul", className, ...lines.slice(LINES_SHOWN));
  const fold = element("details", "", element("summary", "", `${rest.childElementCount} more`), rest);
  fold.open = rest.querySelector("mark") !== null;
  return element("div", "", element("ul", className, ...lines.slice(0, LINES_SHOWN)), fold);
}

/**
 * The game's own title of a stack often begins with its amount.
 * @param {Json} stack
 * @param {string[]} words
 */
function titled({ title, amount }, words) {
  const needsAmount = amount > 1 && !title?.startsWith(`${amount} `);
  return [marked(title || "Unnamed item", words), needsAmount && " ", needsAmount && element("span", "faint", `× ${number(amount)}`)];
}

/** @param {Json} item */
function price({ price, unitPrice }) {
  const each = unitPrice.toLocaleString("en-US", unitPrice < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 2 });
  return element("div", "price count", element("strong", "", `${number(price)} gp`), unitPrice < price && element("p", "faint", `${each} each`));
}

/**
 * @param {Json} vendor
 * @param {string | false} shard
 */
function seller({ name, shopName, region, map, x, y }, shard) {
  const place = [region, map, shard].filter(Boolean).map((part) => playerText(part));
  if (x !== undefined && y !== undefined) place.push(element("span", "tiles", `${x}, ${y}`));
  return element(
    "div",
    "vendor",
    element("p", "", playerText(name || shopName || "A vendor"), name && shopName && element("span", "faint", " at ", playerText(shopName))),
    element("p", "faint", ...place.flatMap((part, index) => [index > 0 && " · ", part])),
  );
}

/**
 * @param {Json} item
 * @param {View} view
 */
export function itemCard(item, { words, bounded, namesShard }) {
  /** @param {string} line */
  const property = (line) => (/\d/.test(line) && bounded.includes(propertyName(line)) ? element("mark", "", playerText(line, 300)) : marked(line, words));
  /** @type {{ properties?: string[], contents?: Json[] }} */
  const { properties = [], contents = [] } = item;
  const card = element(
    "li",
    "item card",
    element("div", "offer", element("h2", "", ...titled(item, words)), price(item)),
    item.description && element("p", "description", marked(item.description, words)),
    list("properties", properties.map((line) => element("li", "", property(line)))),
    contents.length > 0 && element("p", "faint", "Holds"),
    list("contents", contents.map((held) => element("li", "", ...titled(held, words)))),
    seller(item.vendor, namesShard && item.shard),
  );
  card.tabIndex = -1;
  return card;
}
