// Who speaks in the replies to a series.
import type { Aliases } from '../../assemble/aliases.ts';
import { originOf } from '../../assemble/mail-facts.ts';
import type { Intent } from '../../assemble/reply-intent.ts';
import { isApplied } from '../../assemble/said-finished.ts';
import { isSamePerson } from '../../mail/person.ts';
import type { Voice } from '../../patch/remarks/exchanges.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { loadStandings } from '../settle/standing.ts';

const UNHEARD: Intent[] = ['automatic', 'unrelated'];
const ASIDES: Intent[] = ['ping', 'acknowledgement'];
const CONCEDING: Intent[] = [
  'promise',
  'concession',
  'withdrawal',
  'withdrawal-series',
  'applied',
  'applied-series',
];

/** By Message-ID. Bots have no voice, nor has a sender who only bears the author's name. */
export async function loadVoices(
  db: Database,
  aliases: Aliases,
  { row, facts }: IndexedMail,
  replies: IndexedMail[],
) {
  const named = [facts.from, facts.seriesPart?.author ?? facts.from];
  const addresses = [row.sender, ...named.flatMap(({ email }) => email ?? [])];
  const authors = { people: new Set(addresses.map((address) => aliases.personOf(address))), named };
  const standingOf = await loadStandings(
    db,
    replies.map((reply) => reply.row),
    aliases,
  );
  const voices = new Map<string, Voice>();
  for (const reply of replies) {
    const isAuthor = standingOf(reply.row, authors) === 'author';
    const isNamesake = !isAuthor && named.some((author) => isSamePerson(author, reply.facts.from));
    if (isNamesake || UNHEARD.includes(reply.row.intent)) continue;
    voices.set(reply.row.message_id, {
      person: aliases.personOf(originOf(reply.facts)),
      isAuthor,
      hasApplied: isApplied(reply.row),
      isAside: ASIDES.includes(reply.row.intent),
      concedes: CONCEDING.includes(reply.row.intent),
    });
  }
  return voices;
}
