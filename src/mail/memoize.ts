import { LRUCache } from 'lru-cache';

const MAX_CACHED_RESULTS = 2000;
const MAX_CACHED_TEXT_LENGTH = 1000;

/**
 * Caches the latest results of a pure parser, because a list repeats its senders, subjects and content
 * types. Callers share a result, so they must not change it.
 */
export function memoize<Result extends object>(parse: (text: string) => Result): (text: string) => Result {
  const results = new LRUCache<string, Result>({
    max: MAX_CACHED_RESULTS,
    maxEntrySize: MAX_CACHED_TEXT_LENGTH,
    sizeCalculation: (_, text) => text.length + 1,
    memoMethod: (text) => parse(text),
  });
  return (text) => results.get(text) ?? results.memo(text);
}
