import type { AlertRaised } from "./alert-raised.js";

/** A code span shows markdown and links as typed. Only a backtick could end it. */
function literal(text: string): string {
  return "`" + text.replaceAll("`", "'").replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ") + "`";
}

/**
 * What the whole channel may read, or nothing for a rule that this does not know.
 * It names no house and no stage, since the time of the post would date the collapse,
 * and no shop, since an alert does not say whether the vendor opted out of search.
 */
export function wording(source: string, alert: AlertRaised): string | undefined {
  const shard = literal(source.replace("/shards/", ""));
  const owner = alert.ownerName ? ` of ${literal(alert.ownerName)}` : "";
  switch (alert.rule) {
    case "house-decay":
      return `${shard}: a house${owner} needs attention.`;
    case "vendor-dismissal":
      return `${shard}: a vendor${owner} needs attention.`;
    case "login-failures":
    case "login-after-failures":
    case "login-new-address":
      return `${shard}: an account had unusual logins.`;
    case "shard-down":
      return `${shard}: the shard has gone quiet.`;
    default:
      return undefined;
  }
}
