import {
  dateHints,
  listHints,
  namedContexts,
  namedProjects,
  prefixHints,
  quotationHints,
  unknownContextHint,
  type Hint,
} from '../../query/hints.ts';
import { parseQuery } from '../../query/parse.ts';
import { flagsOf, toExactQuery } from '../../query/ranked-query.ts';
import { readPastedUrl, readReferences } from '../../query/reference.ts';
import { tokenise } from '../../query/tokens.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { findLandedAs } from '../../store/read/landed-as.ts';
import { loadExtent, loadListNames } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { isKnownContext } from '../../store/search/checks.ts';
import { findSome } from '../../store/search/found.ts';
import { findLinkedMail } from '../old-links/resolve.ts';
import { listProjects } from '../read/projects.ts';
import { findSpellingHints, RARE_MAILS } from './spelling.ts';

const PERSON_PREFIX = /^(?:person|involves|f|from|author|[a-z-]+-by)$/;

/** Fewer letters would start too many words. */
const isPartOfName = (text: string) => /[\p{L}\p{N}]{3}/u.test(text) && !/["“”*]/.test(text);

/** Says where a valid query probably does not say what was meant. A caller may have the archive's `lists` already. */
export async function findHints(db: Database, q: string, lists?: string[]): Promise<Hint[]> {
  const hints = [...prefixHints(q), ...listHints(q, lists ?? (await loadListNames(db))), ...dateHints(q)];
  for (const context of namedContexts(q))
    if (!(await isKnownContext(db, context))) hints.push(unknownContextHint(context));
  const named = namedProjects(q);
  const projects = named.length > 0 ? (await listProjects(db)).map(({ name }) => name) : [];
  for (const name of named.filter((each) => !projects.includes(each)))
    hints.push({
      message: `no list has a project "${name}"${projects.length > 0 ? `; there are ${[...new Set(projects)].join(', ')}` : ''}`,
      query: null,
    });
  return hints;
}

/** For a search that found nothing: hints at the first term for a person that holds only a part of a name or address. */
export async function findPersonHints(store: Store, q: string): Promise<Hint[]> {
  const tokens = tokenise(q, true);
  const at = tokens.findIndex(({ type, text }) => type === 'field' && PERSON_PREFIX.test(text));
  const [field, value, next] = at < 0 ? [] : tokens.slice(at);
  if (!field || value?.type !== 'value' || !isPartOfName(value.text)) return [];
  const ids = { first: 0, last: (await loadExtent(store.read)).lastId };
  const finds = async (term: string) => (await findSome(store, parseQuery(term, 0), ids, 1)).length > 0;
  if (await finds(`${field.text}:"${value.text}"`)) return [];
  const isAddress = field.text === 'person';
  const text = /[\s()]/.test(value.text) ? `"${value.text}"` : value.text;
  const meant = `${isAddress ? 'involves' : field.text}:${text}*`;
  const query = `${q.slice(0, field.position)}${meant} ${next ? q.slice(next.position) : ''}`.trim();
  const message = `nobody matches "${value.text}" there, since "${field.text}:" takes ${isAddress ? 'a whole address' : 'whole words of a name or address'}`;
  return [{ message, query: (await finds(meant)) ? query : null }];
}

interface RankedSearch {
  q: string;
  list: string | undefined;
  lists: string[];
  newestId: number;
  /** How many mails it found for each plain word. */
  mailsOf: Map<string, number>;
  isEmpty: boolean;
}

export async function findRankedHints(store: Store, search: RankedSearch): Promise<Hint[]> {
  const { q, list, mailsOf } = search;
  const hints = await findHints(store.read, toExactQuery(q), search.lists);
  if (hints.length === 0)
    hints.push(...(await findSpellingHints(store, q, mailsOf, { first: 0, last: search.newestId, list })));
  // An option such as -O2 or -lnuma is a rare word, and hardly meant to exclude.
  const minus = flagsOf(q).find(
    ({ text }) => /^-[a-z]{3}/.test(text) && (mailsOf.get(text.slice(1)) ?? 0) >= RARE_MAILS,
  );
  if (minus)
    hints.push({
      message: `"${minus.text}" was searched for as a word, since it may be an option`,
      query: `${q.slice(0, minus.position)}NOT ${q.slice(minus.position + 1)}`,
    });
  return search.isEmpty ? [...hints, ...(await findPersonHints(store, q)), ...quotationHints(q)] : hints;
}

/** The Message-ID of the mail that a pasted Message-ID, commit id or URL stands for. */
export async function findPastedMail(db: Database, q: string): Promise<string | undefined> {
  const url = readPastedUrl(q);
  const linked = url && (await findLinkedMail(db, url));
  if (linked) return linked;
  const { messageIds, commit } = readReferences(q);
  const [mail] = await findByMessageIds(db, messageIds);
  return mail?.message_id ?? (commit && (await findLandedAs(db, commit.toLowerCase())));
}
