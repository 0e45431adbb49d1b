// Prints alert-raised.ts.
import { fileURLToPath } from "node:url";
import { compileFromFile } from "json-schema-to-typescript";

const schema = fileURLToPath(new URL("../../schemas/v5/alert.raised.json", import.meta.url));
const bannerComment = "// Made by generate-types.js from schemas/v5/alert.raised.json. Do not edit.";
process.stdout.write(await compileFromFile(schema, { bannerComment, additionalProperties: false }));
