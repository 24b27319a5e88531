import { group } from 'd3-array';

/** "Proper Name <proper address> Commit Name <commit address>", where both names are optional (gitmailmap(5)). */
const TWO_ADDRESSES = /^[^<#]*<([^<>\s\0]+@[^<>\s\0]+)>[^<#]*<([^<>\s\0]+@[^<>\s\0]+)>/;
const MAX_LINE_LENGTH = 1000;

/** Returns the pairs of addresses that a `.mailmap` says are one person's, in lower case. */
export function parseMailmap(text: string): [address: string, sameAs: string][] {
  const entries = text.split(/[\r\n]+/).flatMap((line) => {
    const [, proper, other] = TWO_ADDRESSES.exec(line.slice(0, MAX_LINE_LENGTH).toLowerCase()) ?? [];
    return proper && other && proper !== other ? { proper, other } : [];
  });
  // An address that is mapped to several people, such as a list's, belongs to none of them.
  return [...group(entries, ({ other }) => other)].flatMap(([other, same]) => {
    const [proper, second] = new Set(same.map((entry) => entry.proper));
    return proper && !second ? [[other, proper] as [string, string]] : [];
  });
}
