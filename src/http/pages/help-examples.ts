import { greatest } from 'd3-array';
import type { SamplePatch } from '../../archive/search/sample.ts';
import { wordsOf } from '../../query/words.ts';

export type Example = [q: string, meaning: string];

const WORD_START_LENGTH = 4;

/** Queries that find this patch. One is left out if the patch lacks what it needs. */
export function examplesFor({
  title,
  subject,
  from,
  date,
  files,
  state,
  series,
  landed,
}: SamplePatch): Example[] {
  const words = wordsOf(title ?? subject ?? '');
  const word = greatest(words, ({ length }) => length);
  const sender = wordsOf(from.name ?? from.email ?? '')[0];
  const path = files.find((file) => /^[\w./-]+$/.test(file));
  const commit = landed[0]?.commit.slice(0, 12);
  const examples: [string | undefined | null, string][] = [
    [word, 'A whole word. Case and accents are ignored, and an underscore is part of a word'],
    [word && `"${words.slice(-3).join(' ')}"`, 'A phrase. Code such as port->state is also a phrase'],
    [word && `${word.slice(0, WORD_START_LENGTH)}*`, 'Words that start this way'],
    [
      word && `(${word} OR leak) -is:reply`,
      'AND is implied; OR, NOT, a minus sign and brackets combine terms',
    ],
    [
      word && sender && `subject:${word} from:${sender}`,
      'In the subject or the sender; also to:, cc: and body:',
    ],
    [
      path && `file:${path.split('/').at(-1)}`,
      'In the paths of a diff; added:, removed: and func: search its lines',
    ],
    [path && `file:^${path.replace(/\/.*/, '/')}`, 'A path from the top of the tree'],
    [
      from.email && `person:"${from.email.replace(/["“”]/g, '')}"`,
      'One person, in any role and at any of their addresses',
    ],
    [
      date && `after:${date.slice(0, 7)}`,
      'By date; also before:2020, d:2019-03..2019-06 and d:2.weeks.ago..',
    ],
    [
      state && series && `state:${state} version:${Math.floor(series.version)}..`,
      "A patch's state and its series' version",
    ],
    [commit && `commit:${commit}`, 'The patch that became a commit'],
    [word && `s:${word} has:diff`, 'The prefixes of public-inbox work too, such as s:, f:, dfn: and dfa:'],
  ];
  return examples.flatMap(([q, meaning]): Example[] => (q ? [[q, meaning]] : []));
}

/** Terms whose results depend on what a list has, so they are shown without a link. */
export const TERMS: Example[] = [
  ['author:NAME', 'Also signed-off-by:, reviewed-by:, acked-by:, tested-by:, nacked-by: and reported-by:'],
  ['involves:NAME', 'A name or a part of an address, as the sender or in any of those roles'],
  ['is:patch', 'The kind of mail; also is:cover, is:pull, is:reply and is:other'],
  ['is:series', 'One mail for each series. The other terms then judge the whole series'],
  ['is:unverified', 'Nothing shows who sent it. Also is:verified and is:suspect'],
  ['is:open', 'Also is:unreviewed, complete, landed, partly-landed, reverted, damaged and unsigned'],
  ['waiting:review', 'Whose turn it is; also waiting:author and waiting:maintainer'],
  ['active:..6.months.ago', "The date of a series' latest mail"],
  ['is:series is:open active:..1.year.ago', 'Work that was dropped: never closed, and silent for a year'],
  ['delegate:none', 'What was handed to nobody. Give a name to see what that user has'],
  ['maintainer:ada@example.org', 'Patches to the files that MAINTAINERS gives to this address'],
  ['check:fail', 'The latest result of a CI check: pending, success, warning or fail'],
  [
    'check:build/x86=fail',
    'The result of one context. Without =fail, any result; check:"unit tests" and check:build/* work too',
  ],
  ['is:conflicting', 'Mail of an open series that no longer applies to the branch'],
  ['fixes:COMMIT', 'The commit that a Fixes line names'],
  ['has:attachment', 'Mail with an attachment; also has:diff'],
  ['project:NAME', "Mail of one of a list's projects"],
  ['prefix:for-next', 'Mail with exactly this tag in its subject'],
  ['thread:MESSAGE-ID', "The mails of that mail's thread"],
  ['list:NAME', 'Mail on one list'],
];
