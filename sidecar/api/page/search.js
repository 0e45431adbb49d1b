// Answers a player's question, such as "when does my vendor go?".
import { accountGroups } from "./account.js";
import { get } from "./api.js";
import { byId, element, playerText } from "./common.js";
import { timeOfDay } from "./dates.js";
import { alertRow, capitalised, group, shardOf } from "./rows.js";
import { thingRows } from "./things.js";

/** @typedef {import("./common.js").Json} Json */

const MOST_OF_AN_ACCOUNT = 200;
const MOST_BY_NAME = 20;

/**
 * @param {Json} status
 * @param {Record<string, string | number>} query
 * @param {AbortSignal} signal
 */
async function find(status, query, signal) {
  const topics = Object.entries(status.thingTopics);
  const [alerts, things] = await Promise.all([
    get("alerts", signal, { ...query, order: "urgency" }),
    Promise.all(topics.map(([, topic]) => get(`state/${topic}`, signal, { ...query, items: "false" }))),
  ]);
  /** @type {Json[]} */
  const events = [alerts, ...things].flatMap((page) => page.items);
  return {
    alerts: /** @type {Json[]} */ (alerts.items),
    owners: events.map(({ data }) => data.derived?.acct ?? data.acct),
    cut: [alerts, ...things].some((page) => page.next),
    things: topics.flatMap(([thing], at) => group([capitalised(thing)], thingRows(thing, things[at]?.items))),
  };
}

/** @param {string} more */
const asOfNow = (more) => element("p", "faint", `As of ${timeOfDay(new Date().toISOString())}. Each date holds only if nobody acts. ${more}`);

/**
 * @param {(string | Node)[]} label
 * @param {() => void} act
 */
function button(label, act) {
  const made = element("button", "", ...label);
  made.addEventListener("click", act);
  return made;
}

/**
 * The account of that very name, alone. Nothing where there is none.
 * @param {string} acct
 * @param {Json} status
 * @param {AbortSignal} signal
 */
async function showAccount(acct, status, signal) {
  const { alerts, owners, cut, things } = await find(status, { acct, limit: MOST_OF_AN_ACCOUNT }, signal);
  const { known, shown } = await accountGroups(acct, alerts, status.outputs, signal);
  if (!known && owners.length === 0) return [];
  return [asOfNow(cut ? "This account has more than is shown. Search for a name or a serial to find one of the rest." : ""), ...shown, ...things];
}

/**
 * @param {string} sought
 * @param {Json} status
 * @param {(acct: string) => void} open
 * @param {AbortSignal} signal
 */
async function showMatches(sought, status, open, signal) {
  const query = { q: sought, limit: MOST_BY_NAME };
  const [{ alerts, owners, cut, things }, notices] = await Promise.all([find(status, query, signal), get("notices", signal, query)]);
  /** @type {Json[]} */
  const told = notices.items;
  const accounts = [...new Set([...owners, ...told.map(({ data }) => data.acct)].filter(Boolean))].sort();
  const lost = told.flatMap((event) =>
    event.data.items
      .filter((/** @type {Json} */ item) => item.outcome)
      .map((/** @type {Json} */ item) => alertRow({ acct: event.data.acct, ...item }, shardOf(event), item.at)),
  );
  if (owners.length + told.length === 0) return [element("p", "", "Nothing matches ", playerText(sought), ". A serial looks like 0x4000A1B2.")];
  return [
    asOfNow(cut || notices.next ? "More match than are shown." : ""),
    element("p", "controls", ...accounts.map((acct) => button(["Account ", playerText(acct)], () => open(acct)))),
    ...things,
    ...group(["Alerts"], alerts.map((event) => alertRow(event.data, shardOf(event), event.time))),
    ...group(["What has happened to these accounts"], lost),
  ];
}

/** @param {AbortSignal} session */
export function offerSearch(session) {
  const input = /** @type {HTMLInputElement} */ (byId("sought"));
  const results = byId("found");
  let request = new AbortController();

  /** @param {string} acct */
  function open(acct) {
    input.value = acct;
    void run(acct, true);
  }

  /**
   * @param {string} sought
   * @param {boolean} accountFirst
   * @param {AbortSignal} signal
   */
  async function search(sought, accountFirst, signal) {
    const status = await get("status", signal);
    const own = accountFirst ? await showAccount(sought.toLowerCase(), status, signal) : [];
    if (own.length === 0) return showMatches(sought, status, open, signal);
    return [element("p", "", button(["Find every name with ", playerText(sought)], () => void run(sought, false))), ...own];
  }

  /**
   * @param {string} sought
   * @param {boolean} accountFirst
   */
  async function run(sought, accountFirst) {
    request.abort();
    request = new AbortController();
    const signal = AbortSignal.any([session, request.signal]);
    if (!sought) return results.replaceChildren();
    results.replaceChildren(element("p", "faint", "Searching…"));
    const shown = await search(sought, accountFirst, signal).catch((error) => [element("p", "bad", `The search failed: ${error.message}.`)]);
    if (!signal.aborted) results.replaceChildren(...shown);
  }

  byId("search").addEventListener(
    "submit",
    (event) => {
      event.preventDefault();
      void run(input.value.trim(), true);
    },
    { signal: session },
  );
  input.addEventListener("input", () => input.value === "" && void run("", true), { signal: session });
}
