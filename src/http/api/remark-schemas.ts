import Type from 'typebox';
import { MARKS } from '../../archive/read/series-remarks.ts';
import { TOPICS } from '../../patch/remarks/touched.ts';
import { count, flag, nullable, nullableText, Person, text, time } from './schemas.ts';

export const remark = {
  messageId: Type.String({ description: 'The Message-ID of the reply that has it' }),
  from: Person,
  date: time,
  text,
};

const seriesRemark = {
  ...remark,
  mark: Type.Enum(MARKS, { description: 'A remark that was both answered and changed is `changed`' }),
  changedIn: nullable(
    Type.Object(
      { key: text, version: Type.Number(), patch: nullableText },
      {
        description:
          'The first revision that changed what it is about. `patch` is null if that dropped the patch',
      },
    ),
  ),
  on: Type.Object(
    { messageId: text, title: text, version: Type.Number(), position: count, landed: flag },
    { description: 'The patch or cover that it was made on' },
  ),
  topic: Type.Enum(TOPICS, { description: 'A line of the diff, the message, or the patch as a whole' }),
  quote: Type.Array(text, { description: 'The last lines that it quotes' }),
  path: nullableText,
  row: nullable(
    Type.Integer({ description: "The index among the file's hunk headers and lines, or -1 for its header" }),
  ),
  oldLine: nullable(count),
  newLine: nullable(count),
  replies: Type.Array(Type.Object(remark)),
};

export const SeriesRemark = Type.Object(seriesRemark);

export const SeriesRemarks = Type.Object({
  key: text,
  items: Type.Array(SeriesRemark),
  earlier: Type.Array(
    Type.Object({
      ...seriesRemark,
      current: nullable(Type.String({ description: 'The mail of this series that its own has become' })),
      untouched: Type.Boolean({ description: 'True if this series still has what it is about, unchanged' }),
    }),
    { description: 'The remarks on earlier revisions, from the previous one back to the first' },
  ),
  complete: Type.Boolean({ description: 'False if a limit was reached' }),
});
