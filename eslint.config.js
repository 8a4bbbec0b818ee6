import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", ".venv/", "fuzz/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["crates/web/assets/**"], languageOptions: { globals: globals.browser } },
  { files: ["scripts/**", "tests/engine/**"], languageOptions: { globals: globals.node } },
];
