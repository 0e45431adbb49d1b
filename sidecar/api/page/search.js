// Answers a player's question, such as "when does my vendor go?".
import { get } from "./api.js";
import { byId, element, number, playerText } from "./common.js";
import { date, timeOfDay } from "./dates.js";
import { alertRow, capitalised, line, remark, sentences, shardOf, title } from "./rows.js";
import { thingRows } from "./things.js";

/** @typedef {import("./common.js").Json} Json */

const MOST_OF_AN_ACCOUNT = 200;
const MOST_BY_NAME = 20;
const MOST_ACCOUNTS = 3;

/** @param {Json} event */
function loginRow(event) {
  const { derived, reason, via, ip } = event.data;
  const verdict = title(derived?.verdict === "accepted" ? "good" : "warn", derived?.verdict ?? event.type);
  return element("li", "", line("", date(event.time), verdict, reason, via && `at the ${via} server`, ip, shardOf(event)));
}

/** @param {Json} holder */
const whereto = ({ way, to }) => `${way === "mail" ? "by mail" : "on Discord"} to ${to}`;

/** @param {Json} one */
function subscriptionRow(one) {
  const { shard, subscribed, since, toldAt, told, ended, code, refusal } = one;
  const facts = [
    subscribed ? `On ${shard}, warnings go ${whereto(one)}, since ${date(since)}.` : `On ${shard}, no warnings are sent.`,
    subscribed && (toldAt ? `Last told on ${date(toldAt)}: ${told}` : "No warning has been sent there yet."),
    ended && `The player is told: ${ended}`,
    code && (code.failure ? `No code could be sent ${whereto(code)}: ${code.failure}.` : `A code ${code.sent ? "has gone" : "is waiting to go"} ${whereto(code)}.`),
    refusal && `A message waits, because ${refusal}.`,
  ];
  return element("li", "", ...facts.filter(Boolean).map(sentences));
}

/** @param {Json} event */
function noticeRows(event) {
  const { items, newsAt, more } = event.data;
  return [
    remark(`On ${shardOf(event)}, ${newsAt ? `with news on ${date(newsAt)}` : "with no news yet"}:`),
    ...items.map((/** @type {Json} */ item) => alertRow(item, shardOf(event), item.at)),
    ...(more ? [remark(`And ${number(more)} more.`)] : []),
  ];
}

/**
 * @param {(string | Node)[]} heading
 * @param {Node[]} rows
 */
const group = (heading, rows) => (rows.length > 0 ? [element("h3", "", ...heading), element("ul", "", ...rows)] : []);

/**
 * What the account of that very name has comes first, so that similar names cannot push it out.
 * @param {string} route
 * @param {string} sought
 * @param {AbortSignal} signal
 * @param {Record<string, string>} [query]
 */
async function find(route, sought, signal, query) {
  const pages = await Promise.all([
    get(route, signal, { ...query, acct: sought, limit: MOST_OF_AN_ACCOUNT }),
    get(route, signal, { ...query, q: sought, limit: MOST_BY_NAME }),
  ]);
  /** @type {Map<string, Json>} */
  const events = new Map(pages.flatMap((page) => page.items).map((event) => [event.id, event]));
  return { events: [...events.values()], cut: pages.some((page) => page.next) };
}

/**
 * @param {string} sought
 * @param {AbortSignal} signal
 */
async function findThings(sought, signal) {
  const { thingTopics } = await get("status", signal);
  return Promise.all(
    Object.entries(thingTopics).map(async ([thing, topic]) => {
      const found = await find(`state/${topic}`, sought, signal, { items: "false" });
      return { ...found, shown: group([capitalised(thing)], thingRows(thing, found.events)) };
    }),
  );
}

/**
 * @param {string} acct
 * @param {AbortSignal} signal
 */
async function accountGroups(acct, signal) {
  const [notices, subscriptions, logins] = await Promise.all([
    get("notices", signal, { acct }),
    get("subscriptions", signal, { acct }),
    get("logins", signal, { acct }),
  ]);
  return [
    ...group(["Notice of ", playerText(acct)], notices.items.flatMap(noticeRows)),
    ...group(["Subscription of ", playerText(acct)], subscriptions.items.map(subscriptionRow)),
    ...group(["Recent logins of ", playerText(acct)], logins.items.map(loginRow)),
  ];
}

/**
 * @param {string} sought
 * @param {AbortSignal} signal
 */
async function search(sought, signal) {
  const [things, alerts] = await Promise.all([findThings(sought, signal), find("alerts", sought, signal, { order: "urgency" })]);
  const found = [...things, alerts];
  const ofThings = things.flatMap(({ events }) => events.map(({ data }) => data.derived?.acct));
  const owners = new Set([...ofThings, ...alerts.events.map(({ data }) => data.acct)].filter(Boolean));
  const few = owners.size <= MOST_ACCOUNTS;
  const accounts = new Set([sought.toLowerCase(), ...(few ? owners : [])]);
  const groups = [
    ...things.flatMap(({ shown }) => shown),
    ...group(["Alerts"], alerts.events.map((event) => alertRow(event.data, shardOf(event), event.time))),
    ...(await Promise.all([...accounts].map((acct) => accountGroups(acct, signal)))).flat(),
  ];
  if (groups.length === 0) return [element("p", "", "Nothing matches ", playerText(sought), ". A serial looks like 0x4000A1B2.")];
  const notes = [
    `As of ${timeOfDay(new Date().toISOString())}. Each date holds only if nobody acts.`,
    found.some(({ cut }) => cut) && " More match than are shown; type more of the name.",
    !few && " Search for one account to see its notice and logins.",
  ];
  return [element("p", "faint", ...notes), ...groups];
}

/** @param {AbortSignal} session */
export function offerSearch(session) {
  const input = /** @type {HTMLInputElement} */ (byId("sought"));
  const results = byId("found");
  let request = new AbortController();

  async function run() {
    request.abort();
    request = new AbortController();
    const signal = AbortSignal.any([session, request.signal]);
    const sought = input.value.trim();
    if (!sought) return results.replaceChildren();
    results.replaceChildren(element("p", "faint", "Searching…"));
    const shown = await search(sought, signal).catch((error) => [element("p", "bad", `The search failed: ${error.message}.`)]);
    if (!signal.aborted) results.replaceChildren(...shown);
  }

  byId("search").addEventListener(
    "submit",
    (event) => {
      event.preventDefault();
      void run();
    },
    { signal: session },
  );
  input.addEventListener("input", () => input.value === "" && void run(), { signal: session });
}
