// ESLint runs from the repository's root, since it reads no file outside the folder that it starts in.

import js from "@eslint/js";
import playwright from "eslint-plugin-playwright";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["end2end/{playwright-report,test-results}"]),
  js.configs.recommended,
  {
    files: ["end2end/**/*.ts", "end2end/*/*.js", "frontend/*.js"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      // Playwright reads a fixture's needs from its first parameter, which has to be a pattern.
      "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
      // TypeScript checks that, and knows the browser's globals.
      "no-undef": "off",
    },
  },
  { files: ["end2end/**/*.ts"], extends: [playwright.configs["flat/recommended"]] },
  { files: ["end2end/support/**"], rules: { "playwright/no-standalone-expect": "off" } },
);
