import { readCheckTerm } from './check-term.ts';
import { parsePeriod, readingsOf, type Period } from './dates.ts';
import {
  HAS_FLAGS,
  IS_FLAGS,
  PARTIES,
  QueryError,
  STATES,
  type ExactField,
  type Phrase,
  type Query,
  type TextField,
} from './tree.ts';
import { markFolders, markPrefix, markTop, wordsOf } from './words.ts';

export interface FieldValue {
  text: string;
  position: number;
  now: number;
}

/**
 * Turns a field's value into a query. It returns null if there is nothing to search for, as in a lone
 * dash.
 */
type FieldReader = (value: FieldValue) => Query | null;

const DIFF_FIELDS: TextField[] = ['added', 'removed', 'context', 'func'];
const UNQUOTED_FIELDS: TextField[] = ['body', ...DIFF_FIELDS];
const BODY_FIELDS: TextField[] = [...UNQUOTED_FIELDS, 'quoted'];
export const ANY_TEXT_FIELDS: TextField[] = ['mid', 'subject', 'sender', 'attachment', ...BODY_FIELDS];
/** Mail usually abbreviates a hash to a length in this range. */
const MIN_ABBREVIATION = 7;
const MAX_ABBREVIATION = 16;
const HASH = /^[0-9a-f]{4,64}$/i;

function phraseOf(text: string): Phrase | null {
  const words = wordsOf(text);
  return words.length > 0 ? { words, prefix: /[^\s*]\*$/.test(text) } : null;
}

const inText = (...fields: TextField[]) => inFields(fields);

function inFields(fields: TextField[]): FieldReader {
  return ({ text }) => {
    const phrase = phraseOf(text);
    return phrase && { type: 'text', fields, ...phrase };
  };
}

/** A hash matches when either side is an abbreviation of the other. */
function hashIn(...fields: TextField[]): FieldReader {
  return (value) => {
    const hash = value.text.toLowerCase();
    if (!HASH.test(hash)) return inText(...fields)(value);
    const parts: Query[] = [{ type: 'text', fields, words: [hash], prefix: true }];
    for (let length = MIN_ABBREVIATION; length < Math.min(hash.length, MAX_ABBREVIATION + 1); length++) {
      parts.push({ type: 'text', fields, words: [hash.slice(0, length)], prefix: false });
    }
    return { type: 'or', parts };
  };
}

function creditedAs(role: string | null): FieldReader {
  return ({ text }) => {
    const phrase = phraseOf(text);
    return phrase && { type: 'credit', role, ...phrase };
  };
}

function exactly(field: ExactField, normalise = (text: string) => text.toLowerCase()): FieldReader {
  return ({ text }) => ({ type: 'exact', field, value: normalise(text) });
}

const withoutBrackets = (text: string) => text.replace(/^<(.*)>$/, '$1');

function either(...readers: FieldReader[]): FieldReader {
  return (value) => {
    const parts = readers.flatMap((read) => read(value) ?? []);
    return parts.length > 0 ? { type: 'or', parts } : null;
  };
}

function oneOf<T extends string>(choices: readonly T[], { text, position }: FieldValue): T {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (choice === undefined)
    throw new QueryError(`expected one of ${choices.join(', ')}, got "${text}"`, position);
  return choice;
}

function periodOf(value: FieldValue, text = value.text): Period {
  const period = parsePeriod(text, value.now);
  const readings = readingsOf(text);
  if (!period && readings.length > 1)
    throw new QueryError(
      `"${text}" can mean ${readings.join(' or ')}; write the one that you mean`,
      value.position,
    );
  if (!period)
    throw new QueryError(
      `expected a date such as 2019-03-25, 20190325, 2019-03 or 2.weeks.ago, got "${text}"`,
      value.position,
    );
  return period;
}

function range(
  field: 'date' | 'received' | 'active' | 'version',
  from: number | null,
  to: number | null,
  { text, position }: FieldValue,
): Query {
  if (from !== null && to !== null && from >= to)
    throw new QueryError(`the range "${text}" ends before it starts`, position);
  return { type: 'range', field, from, to };
}

function dateRange(field: 'date' | 'received' | 'active'): FieldReader {
  return (value) => {
    const gap = value.text.indexOf('..');
    const [from, to] =
      gap < 0 ? [value.text, value.text] : [value.text.slice(0, gap), value.text.slice(gap + 2)];
    return range(
      field,
      from ? periodOf(value, from).start : null,
      to ? periodOf(value, to).end : null,
      value,
    );
  };
}

const version: FieldReader = (value) => {
  const { text, position } = value;
  const [typed, from, dots, to] = /^v?(\d{1,3})?(\.\.)?v?(\d{1,3})?$/i.exec(text) ?? [];
  const last = dots ? to : from;
  if (!typed || (!from && !to) || (!dots && to))
    throw new QueryError(`expected a version or range such as 2, 3.. or 2..4, got "${text}"`, position);
  return range('version', from ? Number(from) : null, last ? Number(last) + 1 : null, value);
};

/**
 * A star inside a path stands for anything, so `mlx5/*.c` searches for both `mlx5/` and `.c`. A path that
 * starts with `^` or `./` is matched from the top of the tree.
 */
const file: FieldReader = (value) => {
  const path = value.text.replace(/^\^?(?:\.?\/)?/, '');
  const isFromTop = /^(?:\^|\.\/)/.test(value.text) && /^[^*]/.test(path);
  const pieces = (isFromTop ? markTop(path) : path).split(/(?<=[^/*]\*)(?!$)|(?<=\/)\*+\/?/);
  const parts = pieces.flatMap((piece) => inText('file')({ ...value, text: markFolders(piece) }) ?? []);
  return parts.length > 1 ? { type: 'and', parts } : (parts[0] ?? null);
};

const prefix: FieldReader = ({ text }) => ({
  type: 'text',
  fields: ['listid'],
  words: [markPrefix(text.replace(/\*$/, ''))],
  prefix: text.endsWith('*'),
});

const commit: FieldReader = ({ text, position }) => {
  if (!HASH.test(text))
    throw new QueryError(`expected a commit id of 4 to 64 hex digits, got "${text}"`, position);
  return { type: 'exact', field: 'commit', value: text.toLowerCase() };
};

/** Reads a term that has no field prefix. */
export const anyText = inFields(ANY_TEXT_FIELDS);

const READERS_BY_NAME: [names: string, reader: FieldReader][] = [
  ['s subject', inText('subject')],
  ['f from', inText('sender')],
  ['t to', inText('recipients')],
  ['c cc', inText('copied')],
  ['tc', inText('recipients', 'copied')],
  ['a', inText('sender', 'recipients', 'copied')],
  ['m', inText('mid')],
  ['mid', exactly('mid', withoutBrackets)],
  ['thread', exactly('thread', withoutBrackets)],
  ['l', either(inText('listid'), exactly('list'))],
  ['list', exactly('list')],
  ['b body', inText(...BODY_FIELDS)],
  ['nq', inText(...UNQUOTED_FIELDS)],
  ['q', inText('quoted')],
  ['bs', inText('subject', ...BODY_FIELDS)],
  ['n', inText('attachment')],
  ['dfn file', file],
  ['dfa removed', inText('removed')],
  ['dfb added', inText('added')],
  ['dfhh func', inText('func')],
  ['dfctx', inText('context')],
  ['dfpre', hashIn('oldblob')],
  ['dfpost', hashIn('newblob')],
  ['dfblob', hashIn('oldblob', 'newblob')],
  ['patchid', exactly('patchid')],
  ['fixes', hashIn('fixes')],
  ['commit', commit],
  ['d dt', dateRange('date')],
  ['rt', dateRange('received')],
  ['active', dateRange('active')],
  ['after', (value) => ({ type: 'range', field: 'date', from: periodOf(value).start, to: null })],
  ['before', (value) => ({ type: 'range', field: 'date', from: null, to: periodOf(value).start })],
  ['version', version],
  ['author', creditedAs('Author')],
  ['signed-off-by', creditedAs('Signed-off-by')],
  ['reviewed-by', creditedAs('Reviewed-by')],
  ['acked-by', creditedAs('Acked-by')],
  ['tested-by', creditedAs('Tested-by')],
  ['nacked-by', creditedAs('Nacked-by')],
  ['reported-by', creditedAs('Reported-by')],
  ['project', exactly('project')],
  ['prefix', prefix],
  ['delegate', exactly('delegate', (text) => text)],
  ['person', exactly('person')],
  ['maintainer', exactly('maintainer')],
  ['involves', either(inText('sender'), creditedAs(null))],
  ['state', (value) => ({ type: 'exact', field: 'state', value: oneOf(STATES, value) })],
  ['waiting', (value) => ({ type: 'exact', field: 'waiting', value: oneOf(PARTIES, value) })],
  ['check', readCheckTerm],
  ['is', (value) => ({ type: 'flag', flag: oneOf(IS_FLAGS, value) })],
  ['has', (value) => ({ type: 'flag', flag: oneOf(HAS_FLAGS, value) })],
];

/** Maps each search prefix, such as `s` or `subject`, to the reader of its value. */
export const FIELDS = new Map(
  READERS_BY_NAME.flatMap(([names, reader]) => names.split(' ').map((name) => [name, reader] as const)),
);
