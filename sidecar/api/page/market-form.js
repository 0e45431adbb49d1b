// The market's search form, and the same search as the page's address.
import { byId } from "./common.js";
import { checkBounds, fillBounds, readBounds } from "./market-bounds.js";

const NAMES = ["q", "in", "shard", "map", "minPrice", "maxPrice", "sort"];
const PRICES = ["minPrice", "maxPrice"];
const ONE_THOUGHT_MS = 2000;

let lastEdit = { name: "", at: 0 };

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(name));

/**
 * Adds a shard or a map to its menu, unless it is there in any case.
 * @param {"shard" | "map"} name
 * @param {string} value
 * @returns {string} As the menu spells it.
 */
export function offer(name, value) {
  const menu = /** @type {HTMLSelectElement} */ (field(name));
  const same = (/** @type {string} */ other) => (name === "map" ? other.toLowerCase() === value.toLowerCase() : other === value);
  const known = Array.from(menu.options).find((option) => same(option.value));
  if (!known) menu.add(new Option(value, value));
  return known?.value ?? value;
}

/**
 * Digits for "1,500", "1 500" or "1.5k". Other text stays as it is.
 * @param {string} text
 */
function gold(text) {
  if (/^\d{1,3}([,. ]\d{3})+$/.test(text)) return text.replace(/\D/g, "");
  const short = /^(\d+(?:\.\d+)?) ?([km])$/i.exec(text);
  return short ? String(Math.round(Number(short[1]) * (short[2]?.toLowerCase() === "k" ? 1e3 : 1e6))) : text;
}

/** The route's parameters, none of them empty. Only `in` differs: the page looks in titles first, unless it is "all". */
export function readForm() {
  if (!field("q").value.trim() || field("in").value !== "all") field("in").value = "";
  const values = NAMES.map((name) => [name, (PRICES.includes(name) ? gold : String)(field(name).value.trim())]);
  return new URLSearchParams([...values.filter(([, value]) => value), ...readBounds()]);
}

/** @param {boolean} on */
export function includeProperties(on) {
  field("in").value = on ? "all" : "";
}

/** @param {URLSearchParams} given */
export function fillForm(given) {
  for (const name of NAMES) {
    const value = given.get(name) ?? "";
    field(name).value = name === "shard" || name === "map" ? offer(name, value) : value;
    if (!field(name).value) field(name).value = ""; // A menu shows nothing for a value that it lacks.
  }
  fillBounds(given);
  if (given.get("shard")) byId("shard-filter").hidden = false;
  lastEdit = { name: "", at: 0 };
}

/**
 * Marks the prices and numbers that cannot be searched for.
 * @param {URLSearchParams} search
 * @returns {string} What is wrong with them, or nothing.
 */
export function checkForm(search) {
  const ofBounds = checkBounds();
  const unreadable = PRICES.filter((name) => !/^\d{0,15}$/.test(search.get(name) ?? ""));
  const crossed = Number(search.get("minPrice")) > Number(search.get("maxPrice") ?? Infinity);
  for (const name of PRICES) field(name).setAttribute("aria-invalid", String(crossed || unreadable.includes(name)));
  if (unreadable.length > 0) return "A price is a number of gold pieces, such as 1500 or 20k";
  return crossed ? "The lowest price is above the highest" : ofBounds;
}

/**
 * Letters that are typed in one go make one step of the browser's history.
 * @param {URLSearchParams} search
 * @param {string} name The field that was typed in, if any.
 */
export function writeAddress(search, name) {
  const query = search.toString();
  if (query === location.search.slice(1)) return;
  const goesOn = name !== "" && name === lastEdit.name && performance.now() - lastEdit.at < ONE_THOUGHT_MS;
  history[goesOn ? "replaceState" : "pushState"](null, "", query ? `?${query}` : location.pathname);
  lastEdit = { name, at: performance.now() };
}
