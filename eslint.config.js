import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["crates/report/src/html/scripts/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "MemberExpression[property.name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Users' text must stay text: use dom.js.",
        },
        {
          selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier",
          message: "bundle.rs knows exports only by their own names.",
        },
      ],
    },
  },
  {
    // A test hands functions to the browser.
    files: ["crates/chaski/tests/browser/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
