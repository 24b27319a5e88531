// For whom each reply speaks in the turn of its series.
import type { Aliases } from '../../assemble/aliases.ts';
import { originOf } from '../../assemble/mail-facts.ts';
import { isTied } from '../../assemble/ties.ts';
import { isSamePerson, type Person } from '../../mail/person.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { findUnconfirmedSources } from '../../store/index/reviews.ts';
import { loadTies } from '../../store/index/ties.ts';
import type { Database } from '../../store/schema.ts';
import { group } from 'd3-array';

export interface Reply {
  id: number;
  about: number | null;
}

export interface Authors {
  /** The keys of the series' senders and authors, as `Aliases.personOf` gives them. */
  people: Set<string>;
  named: Person[];
}

/** A reply that rests on a name alone speaks for nobody. It may be a stranger's, but it may as well be the author's. */
export type Standing = 'author' | 'other' | 'nobody';

export async function loadStandings(db: Database, replies: Reply[], aliases: Aliases) {
  const ids = replies.map(({ id }) => id);
  const mails = await loadFacts(db, ids);
  const relayed = replies.filter(({ id }) => mails.get(id)?.relay);
  const answered = await loadFacts(db, new Set(relayed.flatMap(({ about }) => about ?? [])));
  const senders = new Set([...mails.values()].flatMap(({ from }) => from.email?.toLowerCase() ?? []));
  const ties = group(
    (await loadTies(db, senders)).filter(({ confirmation }) => isTied(confirmation)),
    ({ claimant }) => claimant,
  );
  const unconfirmed = await findUnconfirmedSources(
    db,
    ids.filter((id) => mails.get(id)?.reviews),
  );

  return ({ id, about }: Reply, { people, named }: Authors): Standing => {
    const [mail, patch] = [mails.get(id), answered.get(about ?? 0)];
    if (!mail) return 'nobody';
    const addresses = [originOf(mail), ...(ties.get(originOf(mail)) ?? []).map(({ claimed }) => claimed)];
    if (addresses.some((address) => people.has(aliases.personOf(address)))) return 'author';
    if (patch && aliases.haveSameSender(mail, patch)) return 'author';
    return unconfirmed.has(id) || named.some((author) => isSamePerson(author, mail.from))
      ? 'nobody'
      : 'other';
  };
}
