// The rows of the things that a search finds.
import { element, number, playerText } from "./common.js";
import { secondsUntil } from "./dates.js";
import { line, placeOf, shardOf, title, TONES, when, whereabouts } from "./rows.js";

/** @typedef {import("./common.js").Json} Json */

const MOST_FIELDS = 12;
// The rest of the row has these, or they are the link's own.
const LEFT_OUT = new Set(["kind", "t", "seq", "derived", "name", "ownerName", "ownerAcct", "acctCreated", "map", "region", "x", "y", "z"]);

/** @param {Json} event */
const dueOf = ({ data }) => data.derived?.dismissalAt ?? data.derived?.collapseAt ?? data.derived?.condemnAt ?? "9999";

/** @param {Json[]} events */
const soonestFirst = (events) => events.sort((a, b) => dueOf(a).localeCompare(dueOf(b)));

/**
 * A date that has passed does not mean that it has happened: the house or vendor is still listed.
 * @param {string} verb For a date that lies ahead.
 * @param {string} noun For one that has passed.
 * @param {string | undefined} instant
 * @param {string} shard
 */
const forecast = (verb, noun, instant, shard) => instant && when(secondsUntil(instant, shard) > 0 ? verb : `${noun} was due`, instant, shard);

/** @param {Json} event */
function origin(event) {
  const { ownerName, derived } = event.data;
  return whereabouts(shardOf(event), event.subject, ownerName, derived?.acct && `account ${derived.acct}`, placeOf(event.data));
}

/** @param {Json} event */
function houseRow(event) {
  const { data } = event;
  const shard = shardOf(event);
  const { collapseAt, condemnAt } = data.derived ?? {};
  const stage = element("span", TONES[data.stage] ?? "", playerText(data.stage));
  const falls = forecast("falls", "collapse", collapseAt, shard) ?? "no date of collapse is known";
  const head = line("", title("", data.name || "A house"), stage, data.decayType, falls, forecast("condemned", "condemnation", condemnAt, shard));
  return element("li", "", head, origin(event));
}

/** @param {Json} event */
function vendorRow(event) {
  const { data } = event;
  const shard = shardOf(event);
  const { dismissalAt, dismissalCause, exempt, houseAtRisk } = data.derived ?? {};
  const [verb, noun] = dismissalCause === "rental" ? ["lease ends", "end of lease"] : ["dismissed", "dismissal"];
  const goes = forecast(verb, noun, dismissalAt, shard) ?? (exempt ? "pays no fees" : "no date of dismissal is known");
  const funds = typeof data.fees?.funds === "number" ? `holds ${number(data.fees.funds)} gold` : undefined;
  const risk = houseAtRisk ? element("span", "warn", "its house may fall sooner") : undefined;
  const head = line("", title("", data.shopName || data.name || "A vendor"), data.shopName && data.name, goes, funds, risk);
  return element("li", "", head, origin(event));
}

/**
 * @param {[string, any][]} entries
 * @returns {[string, any][]} Those of inner objects too, and no lists.
 */
const flattened = (entries) =>
  entries.flatMap(([name, value]) => {
    if (value === null || Array.isArray(value)) return [];
    return typeof value === "object" ? flattened(Object.entries(value).map(([inner, one]) => [`${name}.${inner}`, one])) : [[name, value]];
  });

/**
 * A thing that the page knows nothing of shows its fields under their own names, the dates first.
 * @param {Json} event
 */
function plainRow(event) {
  const { data, subject } = event;
  const fields = flattened(Object.entries(data).filter(([name, value]) => !LEFT_OUT.has(name) && value !== subject));
  const isDate = (/** @type {unknown} */ value) => typeof value === "string" && /^\d{4}-\d\d-\d\dT/.test(value) && Date.parse(value) > 0;
  const facts = [
    ...fields.filter(([, value]) => isDate(value)).map(([name, value]) => element("span", "", playerText(name), when(":", value, shardOf(event)))),
    ...fields.filter(([, value]) => !isDate(value)).map(([name, value]) => `${name}: ${value}`),
  ];
  return element("li", "", line("", title("", data.name || subject), ...facts.slice(0, MOST_FIELDS)), origin(event));
}

// The sidecar works out more about these two than their frames say.
const ROWS = new Map([
  ["houses", houseRow],
  ["vendors", vendorRow],
]);

/**
 * @param {string} thing
 * @param {Json[]} events
 */
export const thingRows = (thing, events) => soonestFirst(events).map(ROWS.get(thing) ?? plainRow);
