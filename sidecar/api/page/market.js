// The market page: asks for what the form says, and shows the answer or why there is none.
import { RequestError, byId, counted, element, getJson, number, playerText, token } from "./common.js";
import { unknownProperty, watchBounds } from "./market-bounds.js";
import { checkForm, fillForm, includeProperties, offer, readForm, writeAddress } from "./market-form.js";
import { viewOf } from "./market-item.js";
import { addItems, clearItems, renewItems } from "./market-results.js";

/** @typedef {import("./common.js").Json} Json */
/** @typedef {"title" | "all"} Scope */

const PAGE_SIZE = 48;
// More would use up most of a visitor's rate limit at once.
const MOST_REFRESHED = 1000;
const TYPING_MS = 200;
const RETRY_MS = 2000;
const SHARDS_MS = 60_000;

const results = byId("results");
let search = new URLSearchParams();
/** @type {Scope} That of the items shown. */
let scope = "all";
/** @type {string | undefined} Where the next page of `search` begins, once one is shown. */
let next;
/** @type {Promise<Json[]>} */
let shards;
let latestRequest = 0;
let typingTimer = 0;
let retryTimer = 0;

/**
 * @param {string} title
 * @param {string} text
 */
function showNotice(title, text) {
  byId("notice").hidden = false;
  // A screen reader would say it again at each retry.
  if (byId("notice-text").textContent !== title + text) byId("notice-text").replaceChildren(element("h2", "", title), element("p", "", text));
}

/** The heading shows no shard while their state is not known. */
async function loadShards() {
  /** @type {Json[]} */
  const items = await getJson("v1/public/shards", { bearer: token.get() }).then((page) => page.items, () => []);
  for (const { shard } of items) offer("shard", shard);
  if (items.length > 1) byId("shard-filter").hidden = false;
  byId("shards").replaceChildren(
    ...items.map(({ shard, up, online }) => {
      const state = online === null ? "online" : `${counted(online, "player")} online`;
      return element("li", "", playerText(shard), " ", element("span", up ? "good" : "warn", up ? `● ${state}` : "○ offline, last known goods"));
    }),
  );
  return items;
}

/**
 * @param {Scope} within
 * @param {number} limit
 * @param {string} [after]
 */
function ask(within, limit, after) {
  const query = new URLSearchParams(search);
  query.delete("in");
  if (within === "title") query.set("in", within);
  query.set("limit", String(limit));
  if (after) query.set("after", after);
  return getJson(`v1/public/market?${query}`, { bearer: token.get() });
}

/**
 * The matches in titles, unless there are none or the player wants all, with the counts of both.
 * @param {number} limit
 * @returns {Promise<Json>}
 */
async function askFromStart(limit) {
  if (!search.has("q")) return { ...(await ask("all", limit)), within: "all" };
  const titles = await ask("title", search.has("in") ? 1 : limit);
  const within = search.has("in") || titles.total === 0 ? "all" : "title";
  const all = await ask("all", within === "all" ? limit : 1);
  return { ...(within === "all" ? all : titles), within, inTitles: titles.total, elsewhere: all.total - titles.total };
}

/** @param {Json} page A first one. */
function offerOthers({ within, inTitles, elsewhere }) {
  scope = within;
  byId("others").hidden = !(inTitles > 0 && elsewhere > 0);
  if (byId("others").hidden) return;
  byId("others").textContent =
    scope === "title" ? `Include ${number(elsewhere)} more found by a property` : `Leave out the ${number(elsewhere)} found by a property`;
}

/** @param {Json} page Its items are in the list already. */
function describe(page) {
  for (const { vendor } of page.items) offer("map", vendor.map ?? "");
  if (page.within) offerOthers(page);
  next = page.next ?? undefined;
  byId("more").hidden = !next;
  byId("count").textContent = `${next ? `${number(results.childElementCount)} of ` : ""}${counted(page.total, "item")}`;
  byId("notice").hidden = true;
  if (results.childElementCount > 0) return;
  const unknown = unknownProperty();
  if (unknown) showNotice("Nothing found", `No property with a number is called “${unknown}”. Choose one of the names offered.`);
  else if ([...search.keys()].some((name) => name !== "sort")) showNotice("Nothing found", "Try fewer words, or only the first letters of each, or take a filter away.");
  else showNotice("Nothing is for sale yet", "Goods show here soon after a vendor offers them.");
}

/** @param {RequestError} error */
function showFailure({ status, message }) {
  byId("count").textContent = "";
  byId("more").hidden = true;
  if (!next) byId("others").hidden = true;
  if (status === 401) {
    byId("login-fault").textContent = token.get() ? "That is not this sidecar's token." : "";
    token.forget();
    byId("notice").hidden = true;
    byId("token").focus();
  } else if (status === 404) {
    showNotice("The market is turned off", "This shard does not offer vendor search on the web.");
  } else if (status === 400) {
    showNotice("This search cannot be made", message.startsWith("q ") ? "Use fewer or shorter words." : `${message}.`);
  } else if (status === 429) {
    showNotice("Too many searches at once", "The page will try again in a moment.");
    retryTimer = setTimeout(load, RETRY_MS);
  } else if (status === 503 && message.includes("being built")) {
    showNotice("The market is being prepared", "The goods will show here as soon as it is ready.");
    retryTimer = setTimeout(load, RETRY_MS);
  } else {
    showNotice("The market cannot be reached", "Check your connection, or try again in a while.");
    byId("retry").hidden = false;
  }
}

/** Asks for the next page of `search`. An answer to an earlier request is dropped. */
async function load() {
  const request = ++latestRequest;
  clearTimeout(retryTimer);
  results.setAttribute("aria-busy", String(!next));
  byId("count").textContent = "Searching…";
  const fault = checkForm(search);
  const answer = fault ? new RequestError(fault, 400) : await (next ? ask(scope, PAGE_SIZE, next) : askFromStart(PAGE_SIZE)).catch((error) => error);
  const known = await shards;
  if (request !== latestRequest) return;

  results.setAttribute("aria-busy", "false");
  if (!next) clearItems();
  const status = answer instanceof RequestError ? answer.status : 200;
  byId("login").hidden = status !== 401;
  byId("search").hidden = byId("summary").hidden = status === 401 || status === 404;
  byId("retry").hidden = true;
  if (answer instanceof RequestError) return showFailure(answer);
  addItems(answer.items, viewOf(search, known.length > 1));
  describe(answer);
  if (known.length === 0) shards = loadShards();
}

/** Asks again for as many items as are shown. They stay if that fails. */
async function refresh() {
  if (results.getAttribute("aria-busy") === "true") return;
  const request = ++latestRequest;
  clearTimeout(retryTimer);
  results.setAttribute("aria-busy", "true");
  byId("age-fault").textContent = "";
  const answer = await askFromStart(Math.min(Math.max(results.childElementCount, PAGE_SIZE), MOST_REFRESHED)).catch((error) => error);
  const known = await shards;
  if (request !== latestRequest) return;

  results.setAttribute("aria-busy", "false");
  if (answer instanceof RequestError) {
    byId("age-fault").textContent = "The refresh failed. Try again in a while.";
    return;
  }
  renewItems(answer.items, viewOf(search, known.length > 1));
  byId("retry").hidden = true;
  describe(answer);
}

function startSearch() {
  clearTimeout(typingTimer);
  search = readForm();
  next = undefined;
  document.title = search.has("q") ? `${search.get("q")} · Vendor market` : "Vendor market";
  byId("clear").hidden = search.toString() === "";
  byId("more").hidden = true;
  load();
}

function searchByForm(typedIn = "") {
  writeAddress(readForm(), typedIn);
  startSearch();
}

function searchByAddress() {
  fillForm(new URLSearchParams(location.search));
  startSearch();
}

byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typingTimer);
  // New words begin with the titles again.
  if (target === byId("q")) includeProperties(false);
  if (target instanceof HTMLInputElement) typingTimer = setTimeout(searchByForm, TYPING_MS, target.name);
  else searchByForm();
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  searchByForm();
});
byId("clear").addEventListener("click", () => {
  fillForm(new URLSearchParams());
  searchByForm();
  byId("q").focus();
});
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("token"));
  const fits = token.set(input.value.trim());
  input.value = "";
  byId("login-fault").textContent = fits ? "" : "That cannot be a token.";
  if (!fits) return;
  shards = loadShards();
  load().then(() => byId("q").focus());
});
byId("others").addEventListener("click", () => {
  includeProperties(scope === "title");
  searchByForm();
});
watchBounds(searchByForm);
byId("refresh").addEventListener("click", refresh);
byId("more").addEventListener("click", load);
byId("retry").addEventListener("click", load);
addEventListener("popstate", searchByAddress);
setInterval(() => {
  if (!document.hidden) loadShards();
}, SHARDS_MS);

shards = loadShards();
searchByAddress();
