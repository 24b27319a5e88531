import { LRUCache } from 'lru-cache';

/**
 * Keeps the latest results of a pure parser, since a list repeats its senders, subjects and content
 * types. Callers share a result, and must not change it.
 */
export function memoize<Result extends object>(parse: (text: string) => Result): (text: string) => Result {
  const results = new LRUCache<string, Result>({
    max: 2000,
    maxEntrySize: 1000,
    sizeCalculation: (_, text) => text.length + 1,
    memoMethod: (text) => parse(text),
  });
  return (text) => results.get(text) ?? results.memo(text);
}
