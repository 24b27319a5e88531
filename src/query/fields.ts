import { parsePeriod, type Period } from './dates.ts';
import {
  CHECK_STATES,
  HAS_FLAGS,
  IS_FLAGS,
  QueryError,
  STATES,
  type ExactField,
  type Phrase,
  type Query,
  type TextField,
} from './tree.ts';
import { markFolders, wordsOf } from './words.ts';

export interface Value {
  text: string;
  position: number;
  now: number;
}

/** Null when the value holds nothing to search for, such as a lone dash. */
type FieldReader = (value: Value) => Query | null;

const DIFF: TextField[] = ['added', 'removed', 'context', 'func'];
const UNQUOTED: TextField[] = ['body', ...DIFF];
const BODY: TextField[] = [...UNQUOTED, 'quoted'];
const SHORTEST_HASH = 7;

function phraseOf(text: string): Phrase | null {
  const words = wordsOf(text);
  return words.length > 0 ? { words, prefix: /[^\s*]\*$/.test(text) } : null;
}

function inText(...fields: TextField[]): FieldReader {
  return ({ text }) => {
    const phrase = phraseOf(text);
    return phrase && { type: 'text', fields, ...phrase };
  };
}

/** A hash matches when either side is an abbreviation of the other. */
function hashIn(...fields: TextField[]): FieldReader {
  return (value) => {
    const hash = value.text.toLowerCase();
    if (!/^[0-9a-f]{4,64}$/.test(hash)) return inText(...fields)(value);
    const parts: Query[] = [{ type: 'text', fields, words: [hash], prefix: true }];
    for (let length = SHORTEST_HASH; length < Math.min(hash.length, 17); length++) {
      parts.push({ type: 'text', fields, words: [hash.slice(0, length)], prefix: false });
    }
    return { type: 'or', parts };
  };
}

function creditedAs(role: string): FieldReader {
  return ({ text }) => {
    const phrase = phraseOf(text);
    return phrase && { type: 'credit', role, ...phrase };
  };
}

function exactly(field: ExactField, normalise = (text: string) => text.toLowerCase()): FieldReader {
  return ({ text }) => ({ type: 'exact', field, value: normalise(text) });
}

function choose<T extends string>(choices: readonly T[], { text, position }: Value): T {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (choice === undefined) throw new QueryError(`"${text}" is none of ${choices.join(', ')}`, position);
  return choice;
}

function periodOf(value: Value, text = value.text): Period {
  const period = parsePeriod(text, value.now);
  if (!period)
    throw new QueryError(
      `"${text}" is no date; write 2019-03-25, 20190325, 2019-03 or 2.weeks.ago`,
      value.position,
    );
  return period;
}

function range(
  field: 'date' | 'received' | 'version',
  from: number | null,
  to: number | null,
  { text, position }: Value,
): Query {
  if (from !== null && to !== null && from >= to)
    throw new QueryError(`"${text}" ends before it starts`, position);
  return { type: 'range', field, from, to };
}

function between(field: 'date' | 'received'): FieldReader {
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
    throw new QueryError(`"${text}" is no version; write 2, 2..4 or 3..`, position);
  return range('version', from ? Number(from) : null, last ? Number(last) + 1 : null, value);
};

/** A star inside a path stands for anything, so `mlx5/*.c` asks for both of its ends. */
const file: FieldReader = (value) => {
  const pieces = value.text.replace(/^\.?\//, '').split(/(?<=[^/*]\*)(?!$)|(?<=\/)\*+\/?/);
  const parts = pieces.flatMap((piece) => inText('file')({ ...value, text: markFolders(piece) }) ?? []);
  return parts.length > 1 ? { type: 'and', parts } : (parts[0] ?? null);
};

const commit: FieldReader = ({ text, position }) => {
  if (!/^[0-9a-f]{4,64}$/i.test(text))
    throw new QueryError(`"${text}" is no commit id; write at least 4 of its hex digits`, position);
  return { type: 'exact', field: 'commit', value: text.toLowerCase() };
};

export const anyText = inText('mid', 'subject', 'sender', 'attachment', ...BODY);

const NAMED: [names: string, reader: FieldReader][] = [
  ['s subject', inText('subject')],
  ['f from', inText('sender')],
  ['t to', inText('recipients')],
  ['c cc', inText('copied')],
  ['tc', inText('recipients', 'copied')],
  ['a', inText('sender', 'recipients', 'copied')],
  ['m', inText('mid')],
  ['mid', exactly('mid', (text) => text.replace(/^<(.*)>$/, '$1'))],
  [
    'l',
    (value) => ({
      type: 'or',
      parts: [inText('listid')(value), exactly('list')(value)].filter((part) => part !== null),
    }),
  ],
  ['list', exactly('list')],
  ['b body', inText(...BODY)],
  ['nq', inText(...UNQUOTED)],
  ['q', inText('quoted')],
  ['bs', inText('subject', ...BODY)],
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
  ['d dt', between('date')],
  ['rt', between('received')],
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
  ['person', exactly('person')],
  ['state', (value) => ({ type: 'exact', field: 'state', value: choose(STATES, value) })],
  ['check', (value) => ({ type: 'exact', field: 'check', value: choose(CHECK_STATES, value) })],
  ['is', (value) => ({ type: 'flag', flag: choose(IS_FLAGS, value) })],
  ['has', (value) => ({ type: 'flag', flag: choose(HAS_FLAGS, value) })],
];

export const FIELDS = new Map(
  NAMED.flatMap(([names, reader]) => names.split(' ').map((name) => [name, reader] as const)),
);
