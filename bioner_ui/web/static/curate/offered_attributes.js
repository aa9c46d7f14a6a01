// @ts-check
// The attributes that a mention has before the curator decides on them.

/**
 * `offered` has every value, and `guessed` those that accepting the mention confirms.
 * @param {Record<string, number> | undefined} guessScores from the rules
 * @param {import("../calls.js").ImportedAttributes | undefined} imported
 */
export function offeredAttributes(
  guessScores = {},
  { values, scores } = { values: {}, scores: {} },
) {
  const fromRules = Object.fromEntries(Object.keys(guessScores).map((name) => [name, true]));
  const offered = { ...fromRules, ...values };
  const guessed = Object.entries(offered).filter(
    ([name]) => Object.hasOwn(scores, name) || !Object.hasOwn(values, name),
  );
  return { offered, guessed: Object.fromEntries(guessed) };
}
