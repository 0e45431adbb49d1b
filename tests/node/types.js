// Reads {folder}, where the manual's commands have put events.ts and routes.ts. Prints what the
// compiler finds wrong with those and with website.ts, which uses them.
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import ts from "typescript";

const { folder } = await json(process.stdin);
const website = join(folder, "website.ts");
await copyFile(new URL("website.ts", import.meta.url), website);
const program = ts.createProgram([website], { strict: true, noEmit: true, types: [], lib: ["lib.es2015.d.ts"] });
const host = ts.createCompilerHost({});
console.log(JSON.stringify(ts.getPreEmitDiagnostics(program).map((fault) => ts.formatDiagnostic(fault, host))));
