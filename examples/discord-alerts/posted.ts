import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

/** The events that were posted, each kept in a file until it expires. */
export class Posted {
  private readonly expiries: Map<string, number>;

  constructor(private readonly path: string) {
    this.expiries = new Map(existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : []);
    // A file that cannot be written must stop the start, not come to light after a post.
    this.save();
  }

  has(key: string): boolean {
    return this.expiries.has(key);
  }

  add(key: string, expiresAt: number): void {
    this.expiries.set(key, expiresAt);
    this.save();
  }

  private save(): void {
    for (const [key, expiresAt] of this.expiries) {
      if (expiresAt < Date.now()) this.expiries.delete(key);
    }
    writeFileSync(`${this.path}.new`, JSON.stringify([...this.expiries]));
    renameSync(`${this.path}.new`, this.path);
  }
}
