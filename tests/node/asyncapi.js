// Reads {document, events}. Prints what the official parser finds wrong with the document, and for
// each event the messages, as "address name", whose payload it fits.
import { json } from "node:stream/consumers";

import { Parser } from "@asyncapi/parser";

import { newAjv } from "./ajv.js";

const ERROR = 0;

const { document, events } = await json(process.stdin);
const parsed = await new Parser().parse(JSON.stringify(document));
const errors = parsed.diagnostics
  .filter(({ severity }) => severity === ERROR)
  .map(({ path, message }) => `${path.join("/")}: ${message}`);

const ajv = newAjv().addSchema(document, "document");
const messages = (parsed.document?.channels().all() ?? []).flatMap((channel) =>
  channel.messages().all().map((message) => ({
    label: `${channel.address()} ${message.name()}`,
    fits: ajv.compile({ $ref: `document#/components/messages/${message.name()}/payload` }),
  })),
);
const matches = events.map((event) =>
  messages.filter(({ fits }) => fits(event)).map(({ label }) => label),
);
console.log(JSON.stringify({ errors, matches }));
