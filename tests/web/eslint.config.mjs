// From the root of the checkout:
//   npx --yes eslint@9.39.1 --config tests/web/eslint.config.mjs referee/tourney/web referee/tourney/games
// It imports no shared rule set, since npx installs only ESLint itself.

const browser = `AbortController Blob CSS DecompressionStream ResizeObserver Response TextDecoder URL URLSearchParams
  addEventListener atob clearTimeout confirm document fetch getSelection history innerHeight innerWidth localStorage
  location matchMedia navigator performance scrollBy scrollTo scrollY sessionStorage setTimeout`;

const rules = `array-callback-return eqeqeq no-const-assign no-constant-binary-expression no-dupe-class-members
  no-dupe-keys no-duplicate-imports no-empty no-eval no-fallthrough no-implied-eval no-import-assign no-new-func
  no-redeclare no-self-assign no-self-compare no-shadow no-undef no-unreachable no-unsafe-optional-chaining
  no-unused-private-class-members no-unused-vars no-useless-assignment no-var object-shorthand prefer-const`;

const each = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

export default [
  {
    languageOptions: { globals: each(browser, "readonly") },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      ...each(rules, "error"),
      "max-len": ["error", 120],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Use dom.js, which keeps text as text.",
        })),
      ],
    },
  },
];
