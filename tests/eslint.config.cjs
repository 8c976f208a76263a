// The rules for all JavaScript. It is CommonJS, since only that looks for packages in NODE_PATH.
const javascript = require("@eslint/js");
const globals = require("globals");

module.exports = [
  javascript.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-var": "error",
      "max-len": ["error", 100],
      "no-restricted-syntax": ["error", {
        selector: "Identifier[name=/^(inner|outer)HTML$|^insertAdjacentHTML$/]",
        message: "Names and values are shown as text.",
      }],
    },
  },
  { files: ["src/**"], languageOptions: { globals: { Vue: "readonly" } } },
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: globals.node } },
];
