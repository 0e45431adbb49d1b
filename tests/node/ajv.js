import Ajv from "ajv";
import addFormats from "ajv-formats";

// Strict mode is off because it refuses schemas that draft-07 allows.
export function newAjv() {
  return addFormats(new Ajv({ strict: false }));
}
