// Reads [{schema, lines}], and prints for each whether Ajv accepts each line of JSON.
import { json } from "node:stream/consumers";

import { newAjv } from "./ajv.js";

const ajv = newAjv();
const verdicts = (await json(process.stdin)).map(({ schema, lines }) => {
  const validate = ajv.compile(schema);
  return lines.map((line) => validate(JSON.parse(line)));
});
console.log(JSON.stringify(verdicts));
