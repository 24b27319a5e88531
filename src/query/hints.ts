// An unknown prefix is searched for as text, because mail is full of colons. These hints say what was probably meant.
import { least } from 'd3-array';
import { diffChars } from 'diff';
import { FIELDS } from './fields.ts';
import { isValidQuery, parseQuery } from './parse.ts';
import { tokenise, type Token } from './tokens.ts';
import { CHECK_STATES, partsOf, type Query } from './tree.ts';

export interface Hint {
  message: string;
  /** The query that was probably meant. */
  query: string | null;
}

/** What other search tools, and plain English, call our prefixes. */
const SYNONYMS = new Map(
  Object.entries({
    d: 'date year on',
    after: 'since',
    before: 'until',
    file: 'path filename dir folder',
    state: 'status',
    subject: 'title subj',
    from: 'sender submitter by user',
    'reviewed-by': 'reviewer reviewed',
    'acked-by': 'acked ack',
    'tested-by': 'tester tested',
    'signed-off-by': 'signer signoff sob',
    mid: 'id msgid message-id messageid',
    func: 'function',
    commit: 'sha hash',
    is: 'type kind',
    prefix: 'tag',
  }).flatMap(([field, names]) => names.split(' ').map((name) => [name, field] as const)),
);
/** One wrong letter, or two swapped ones, count as a removal and an addition. */
const MAX_EDITS = 2;
/** A shorter name is within that many edits of too many words. */
const MIN_TYPO_LENGTH = 4;
/** A short name before a colon and a space is usually the subsystem of a pasted subject, as in "stat: fix". */
const MIN_SPACED_GUESS_LENGTH = 6;
const MAX_HINTS = 3;
/** Only the start of a long query is examined, since each guess parses all of it again. */
const MAX_TOKENS = 40;

function nearest(typed: string, names: string[]): string | undefined {
  const near = names.flatMap((name) => {
    const changes = diffChars(typed, name, { maxEditLength: MAX_EDITS });
    const edited = changes?.flatMap(({ added, removed, value }) => (added || removed ? value : []));
    return edited ? { name, edits: edited.join('').length } : [];
  });
  return least(near, ({ edits }) => edits)?.name;
}

function guessField(name: string, minLength: number): string | undefined {
  const candidates = [...FIELDS.keys()].filter(({ length }) => Math.min(length, name.length) >= minLength);
  return SYNONYMS.get(name) ?? nearest(name, candidates);
}

/** Says how to turn the text from `start` to `end` into a prefix. */
interface Correction {
  message: string;
  start: number;
  end: number;
  field: string;
}

function correctPrefix(
  q: string,
  { type, text, position }: Token,
  next: Token | undefined,
  isInProse: boolean,
): Correction[] {
  const [, typed, value] = /^([a-z][a-z_-]{0,20}):(?![:/]{2}|:)(.*)/i.exec(text) ?? [];
  // A quoted value starts at its quotation mark, and is meant as text.
  if (type !== 'value' || !typed || !q.startsWith(text, position)) return [];
  const name = typed.toLowerCase();
  const isSpaced = value === '' && q.charAt(position + text.length) !== '(';
  if (isSpaced && !next) return [];
  const field = FIELDS.has(name)
    ? name
    : guessField(name, isSpaced ? MIN_SPACED_GUESS_LENGTH : MIN_TYPO_LENGTH);
  if (!field || (isSpaced && isInProse && field !== name)) return [];
  const message =
    field === name
      ? `"${typed}:" was searched for as text, because a space follows the colon`
      : `"${typed}:" is not a search prefix, so it was searched for as text`;
  const end = isSpaced && next ? next.position : position + typed.length + 1;
  return [{ message, start: position, end, field }];
}

/** Hints at prefixes that were read as text. Each offers the query with all of them corrected. */
export function prefixHints(q: string): Hint[] {
  const tokens = tokenise(q).slice(0, MAX_TOKENS);
  const apply = (text: string, { start, end, field }: Correction) =>
    `${text.slice(0, start)}${field}:${text.slice(end)}`;
  // As in "mount failed: EINVAL".
  const followsWord = (at: number) => tokens[at - 1]?.type === 'value' && tokens[at - 2]?.type !== 'field';
  const corrections = tokens
    .flatMap((token, at) =>
      tokens[at - 1]?.type === 'field' ? [] : correctPrefix(q, token, tokens[at + 1], followsWord(at)),
    )
    .slice(0, MAX_HINTS);
  const meant = corrections.reduceRight(apply, q);
  const query = isValidQuery(meant) ? meant : null;
  return corrections.map(({ message, field }) => ({
    message:
      query === null ? `${message}; the prefix is "${field}:", with its value right after it` : message,
    query,
  }));
}

function termsOf(query: Query): Query[] {
  if (query.type === 'and' || query.type === 'or') return query.parts.flatMap(termsOf);
  return query.type === 'not' || query.type === 'series' ? termsOf(query.part) : [query];
}

function namedLists(query: Query): string[] {
  return termsOf(query).flatMap((term) => (term.type === 'exact' && term.field === 'list' ? term.value : []));
}

/** The first projects that a query names. */
export function namedProjects(q: string): string[] {
  const terms = /project:/i.test(q) ? termsOf(parseQuery(q, Date.now())) : [];
  return terms
    .flatMap((term) => (term.type === 'exact' && term.field === 'project' ? term.value : []))
    .slice(0, MAX_HINTS);
}

/** The first contexts that the `check:` terms of a query name. */
export function namedContexts(q: string): string[] {
  if (!tokenise(q).some(({ type, text }) => type === 'field' && text === 'check')) return [];
  const terms = termsOf(parseQuery(q, Date.now()));
  return [...new Set(terms.flatMap((term) => (term.type === 'check' && term.context) || []))].slice(
    0,
    MAX_HINTS,
  );
}

/** A mistyped state is read as a context, so this also names the states. */
export function unknownContextHint(context: string): Hint {
  return {
    message: `no check has the context "${context}"; write check:CONTEXT, check:STATE or check:CONTEXT=STATE, where a state is one of ${CHECK_STATES.join(', ')}`,
    query: null,
  };
}

/** Hints at `list:` terms that name none of these lists. */
export function listHints(q: string, lists: string[]): Hint[] {
  const tokens = tokenise(q);
  // `l:` also matches a List-Id, so its value need not be a list's name.
  if (!tokens.some(({ type, text }) => type === 'field' && text === 'list')) return [];
  const unknown = new Set(namedLists(parseQuery(q, Date.now())).filter((name) => !lists.includes(name)));
  return [...unknown].slice(0, MAX_HINTS).map((name) => {
    const meant = nearest(name, lists) ?? lists.find((list) => list.includes(name) || name.includes(list));
    const token = tokens.find(
      ({ text }, at) => text.toLowerCase() === name && tokens[at - 1]?.text === 'list',
    );
    const others = lists.length > 0 ? `; its lists are ${lists.join(', ')}` : '';
    return {
      message: `the archive has no list "${name}"${others}`,
      query:
        meant && token
          ? q.slice(0, token.position) + q.slice(token.position).replace(token.text, meant)
          : null,
    };
  });
}

/** Hints at an `after:` that is no earlier than the `before:`. */
export function dateHints(q: string): Hint[] {
  const tokens = tokenise(q);
  const [after, before] = ['after', 'before'].map((name) =>
    tokens.find(({ type, text }) => type === 'field' && text === name),
  );
  if (!after || !before) return [];
  const ranges = partsOf(parseQuery(q, Date.now()), 'and').flatMap((part) =>
    part.type === 'range' && part.field === 'date' ? part : [],
  );
  const from = Math.max(...ranges.map((range) => range.from ?? -Infinity));
  const to = Math.min(...ranges.map((range) => range.to ?? Infinity));
  if (from < to) return [];
  const swapped = q.replace(/\b(?:after|before):/gi, (prefix, position) =>
    position === after.position ? 'before:' : position === before.position ? 'after:' : prefix,
  );
  return from === to
    ? [{ message: 'the dates are the same, and "before:" leaves its own date out', query: null }]
    : [{ message: 'the dates end before they start', query: swapped }];
}

/** For a ranked search that found nothing. A pasted error often has quotation marks that are not meant as a phrase. */
export function quotationHints(q: string): Hint[] {
  const query = q.replace(/(?<![:\w-])["“]([^"“”]*)["”]/g, '$1');
  return query === q ? [] : [{ message: 'words in quotation marks must occur exactly so', query }];
}
