const MAX_CACHED_RESULTS = 2000;
const MAX_CACHED_TEXT_LENGTH = 1000;

/**
 * Caches the results of a pure parser, because a list repeats its senders, subjects and content types. Callers
 * share a result, so they must not change it. Starting afresh when full costs less than tracking what is in use.
 */
export function memoize<Result extends object | string>(
  parse: (text: string) => Result,
): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    const result = parse(text);
    if (results.size === MAX_CACHED_RESULTS) results.clear();
    if (text.length < MAX_CACHED_TEXT_LENGTH) results.set(text, result);
    return result;
  };
}
