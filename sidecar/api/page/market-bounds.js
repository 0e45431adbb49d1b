// The market's filters by number: rows of a property's name, with a least and a most.
import { byId, getJson, number, token } from "./common.js";
import { propertyName } from "./market-item.js";

/** @typedef {"min" | "max"} Side */

/** @type {Side[]} */
const SIDES = ["min", "max"];
const MOST_BOUNDS = 8;
const NAMES_KEEP_MS = 60_000;

/** @type {string[]} Those of the properties that are for sale. */
let names = [];
let askedAt = 0;

const rows = () => Array.from(byId("bounds").children);

/**
 * @param {Element} row
 * @param {Side | "property"} name
 */
const input = (row, name) => /** @type {HTMLInputElement} */ (row.querySelector(`[name=${name}]`));

/** @param {Element} row */
const nameIn = (row) => input(row, "property").value.trim();

function limitRows() {
  byId("add-bound").hidden = rows().length >= MOST_BOUNDS;
}

/** Most visitors never filter by number, so the names are asked for only when one does. */
async function loadNames() {
  if (Date.now() - askedAt < NAMES_KEEP_MS) return;
  askedAt = Date.now();
  /** @type {{ name: string, min: number, max: number }[]} */
  const items = await getJson("v1/public/properties", { bearer: token.get() }).then((page) => page.items, () => []);
  if (items.length === 0) {
    askedAt = 0;
    return;
  }
  names = items.map(({ name }) => name);
  byId("property-names").replaceChildren(...items.map(({ name, min, max }) => new Option(`${name} (${number(min)} to ${number(max)})`, name)));
}

function addRow(name = "") {
  byId("bounds").append(/** @type {HTMLTemplateElement} */ (byId("bound")).content.cloneNode(true));
  const row = /** @type {Element} */ (rows().at(-1));
  input(row, "property").value = name;
  loadNames();
  return row;
}

/** @returns {[Side, string][]} The route's parameters. A row that lacks a name or a number gives none. */
export const readBounds = () =>
  rows()
    .filter(nameIn)
    .flatMap((row) => SIDES.filter((side) => input(row, side).value).map((side) => /** @type {[Side, string]} */ ([side, `${nameIn(row)}:${input(row, side).value}`])));

/** @param {URLSearchParams} given */
export function fillBounds(given) {
  byId("bounds").replaceChildren();
  for (const [key, text] of given) {
    const side = SIDES.find((one) => one === key);
    const [, name, value] = /^(.+):(.+)$/.exec(text) ?? [];
    if (!side || !value) continue;
    const row = rows().find((one) => nameIn(one) === name && !input(one, side).value) ?? addRow(name);
    input(row, side).value = value;
  }
  limitRows();
}

/**
 * Marks the numbers that cannot be searched for.
 * @returns {string} What is wrong with them, or nothing.
 */
export function checkBounds() {
  let fault = readBounds().length > MOST_BOUNDS ? `A search takes at most ${MOST_BOUNDS} numbers for properties` : "";
  for (const row of rows()) {
    const crossed = input(row, "min").valueAsNumber > input(row, "max").valueAsNumber;
    for (const side of SIDES) input(row, side).setAttribute("aria-invalid", String(crossed || input(row, side).validity.badInput));
    if (crossed) fault = "A property's “At least” is above its “At most”";
  }
  return fault;
}

/** @returns {string | undefined} A name in the form that nothing for sale has, as far as is known. */
export const unknownProperty = () => rows().map(nameIn).find((name) => name && names.length > 0 && !names.includes(propertyName(name)));

/** @param {() => void} onRemoval */
export function watchBounds(onRemoval) {
  byId("add-bound").addEventListener("click", () => {
    input(addRow(), "property").focus();
    limitRows();
  });
  byId("bounds").addEventListener("focusin", loadNames);
  byId("bounds").addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    target.closest("li")?.remove();
    limitRows();
    byId("add-bound").focus();
    onRemoval();
  });
}
