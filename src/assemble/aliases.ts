import { originOf, type ExtractedFacts } from './mail-facts.ts';
import { UnionFind } from './union-find.ts';

/** Tells which addresses belong to one person. Only a `.mailmap` or a confirmed link says so, and never a mail. */
export class Aliases {
  private readonly groups = new Map<string, string[]>();

  /** Each pair joins two addresses, which must be in lower case. */
  constructor(pairs: [string, string][] = []) {
    const people = new UnionFind();
    for (const [a, b] of pairs) people.join(a, b);
    for (const address of [...new Set(pairs.flat())].sort()) {
      const group = this.groups.get(people.leaderOf(address)) ?? [];
      group.push(address);
      this.groups.set(people.leaderOf(address), group).set(address, group);
    }
  }

  /** All addresses of a person, in alphabetical order. */
  addressesOf(address: string): string[] {
    return this.groups.get(address.toLowerCase()) ?? [address.toLowerCase()];
  }

  /** A key that is equal for all addresses of one person. */
  personOf(address: string): string {
    return this.addressesOf(address)[0] ?? address;
  }

  haveSameSender(a: ExtractedFacts, b: ExtractedFacts): boolean {
    return this.personOf(originOf(a)) === this.personOf(originOf(b));
  }
}
