// The status page: asks for the token, and starts each part.
import { watchAlerts } from "./alerts.js";
import { whenRefused } from "./api.js";
import { byId, token } from "./common.js";
import { watchFeed } from "./feed.js";
import { watchHealth } from "./health.js";
import { watchRejections } from "./rejections.js";
import { offerSearch } from "./search.js";
import { watchSummary } from "./summary.js";

let session = new AbortController();

/** @param {string} [error] */
function askForToken(error = "") {
  session.abort();
  token.forget();
  byId("login-error").textContent = error;
  byId("login").hidden = false;
  byId("board").hidden = byId("forget").hidden = byId("verdict").hidden = true;
  byId("token").focus();
}

function open() {
  session = new AbortController();
  byId("login").hidden = true;
  byId("board").hidden = byId("forget").hidden = byId("verdict").hidden = false;
  for (const start of [watchHealth, watchSummary, watchAlerts, watchFeed, watchRejections, offerSearch]) start(session.signal);
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("token"));
  const kept = token.set(input.value.trim());
  input.value = "";
  if (kept) open();
  else askForToken("That cannot be a token. A token is one short line of plain ASCII.");
});

byId("forget").addEventListener("click", () => {
  token.forget();
  location.reload();
});

// A link that only adds the token to the present address does not load the page again.
addEventListener("hashchange", () => {
  if (session.signal.aborted && token.get()) open();
});

whenRefused(() => askForToken("That is not this sidecar's token."));
if (token.get()) open();
else askForToken();
