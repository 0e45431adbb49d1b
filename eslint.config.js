import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build/"] },
  js.configs.recommended,
  { files: ["**/*.{ts,mts}"], extends: [typescript.configs.strict] },
  // It is generated.
  { files: ["examples/node-notices/account-notice.ts"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  { ignores: ["sidecar/api/page/**"], languageOptions: { globals: globals.node } },
  { files: ["sidecar/api/page/*.js"], languageOptions: { globals: globals.browser } },
  {
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
);
