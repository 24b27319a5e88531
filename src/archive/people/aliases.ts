import { isDeepStrictEqual } from 'node:util';
import { Aliases } from '../../assemble/aliases.ts';
import {
  countSentBy,
  findMailsInvolving,
  loadAliasPairs,
  replaceAliasPairs,
  type AliasPair,
} from '../../store/index/aliases.ts';
import { markUnassembled } from '../../store/index/outdated.ts';
import type { Database } from '../../store/schema.ts';

/** Stands in for a repository's id where the aliases come from the settings. */
export const FROM_SETTINGS = 0;

export async function loadAliases(db: Database): Promise<Aliases> {
  return new Aliases(await loadAliasPairs(db));
}

/** Any pair of a person's addresses includes one that is not the busiest, so that one's mail can be left alone. */
async function findAffectedMails(db: Database, people: string[][]): Promise<number[]> {
  const sent = await countSentBy(db, people.flat());
  const busiestFirst = (a: string, b: string) => (sent.get(b) ?? 0) - (sent.get(a) ?? 0);
  return findMailsInvolving(
    db,
    people.flatMap((addresses) => addresses.toSorted(busiestFirst).slice(1)),
  );
}

/** Replaces the aliases from one repository or from the settings, and marks the threads that this can change. */
export async function replaceAliases(db: Database, repository: number, pairs: AliasPair[]): Promise<void> {
  const [before, formerPairs] = [await loadAliases(db), await loadAliasPairs(db, repository)];
  await replaceAliasPairs(db, repository, pairs);
  const after = await loadAliases(db);
  const changed = [...formerPairs, ...pairs]
    .flat()
    .filter((address) => !isDeepStrictEqual(before.addressesOf(address), after.addressesOf(address)));
  const people = new Set(
    changed.flatMap((address) => [before, after].map((all) => all.addressesOf(address))),
  );
  await markUnassembled(db, await findAffectedMails(db, [...people]));
}
