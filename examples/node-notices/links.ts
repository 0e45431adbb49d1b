// Which accounts your users have linked, and whether an event is about the same owner of the name.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

export interface Link {
  shard: string;
  acct: string;
  acctCreated?: string;
  linkedAt: string;
}

/** An `account.removed` or an `account.erased`. */
export interface Removal {
  id: string;
  time: string;
  data: { acctCreated?: unknown };
}

/** In Unix milliseconds. A shard may use any offset and any number of digits. The year 0001 means none. */
function instant(text: unknown): number | undefined {
  if (typeof text !== "string" || !/^(?!0001)\d{4}-/.test(text)) return undefined;
  const parsed = Date.parse(text.replace(/(\.\d{3})\d+/, "$1"));
  return Number.isNaN(parsed) ? undefined : parsed;
}

/** A deleted account's name can be taken again. `acctCreated` tells its owners apart. */
export function ownerOf(link: Link, notice: { acctCreated?: string }): "earlier" | "same" | "later" {
  const [ours, theirs] = [instant(link.acctCreated), instant(notice.acctCreated)];
  if (theirs === undefined || theirs === ours) return "same";
  if (ours === undefined) return theirs > Date.parse(link.linkedAt) ? "later" : "same";
  return theirs > ours ? "later" : "earlier";
}

/** A removal may come late, when the link already belongs to the name's next owner. */
export function ends(link: Link, removal: Removal): boolean {
  const [ours, theirs] = [instant(link.acctCreated), instant(removal.data.acctCreated)];
  if (ours !== undefined && theirs !== undefined) return theirs >= ours;
  return Date.parse(link.linkedAt) <= Date.parse(removal.time);
}

export function readList<T>(path: string): T[] {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : [];
}

export function writeJson(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, JSON.stringify(value), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

// The file stands in for your site's table of users. Put your own queries in these two.

export function readLinks(path: string): Link[] {
  const links: Link[] = JSON.parse(readFileSync(path, "utf8"));
  const undated = links.find((link) => instant(link.linkedAt) === undefined);
  if (undated) throw new Error(`${path}: the link of ${undated.acct} needs a linkedAt`);
  return links;
}

export function unlink(path: string, link: Link): void {
  const isOther = (one: Link) => one.shard !== link.shard || one.acct !== link.acct || one.linkedAt !== link.linkedAt;
  writeJson(path, readLinks(path).filter(isOther));
}
