import Type from 'typebox';
import { baseFields } from './base-schemas.ts';
import { CheckSummary } from './check-schemas.ts';
import { dependencyFields } from './dependency-schemas.ts';
import {
  count,
  flag,
  mailStatus,
  nullable,
  nullableText,
  paging,
  Person,
  Review,
  State,
  Summary,
  Tally,
  text,
  time,
  Waiting,
  Warnings,
} from './schemas.ts';

const series = {
  key: text,
  title: text,
  prefixes: Type.Array(text),
  from: Person,
  date: time,
  version: Type.Number(),
  total: nullable(count),
  complete: flag,
  missing: Type.Array(count, { description: 'The first 200 positions that no mail fills' }),
  missingCount: count,
  authenticity: mailStatus.authenticity,
  warnings: Warnings,
  previous: nullableText,
  project: nullable(Type.String({ description: 'Null where its list has no projects' })),
  state: State,
  waiting: nullable(Waiting),
  delegate: nullable(Type.String({ description: 'The user who has all of its patches' })),
  lastActivity: time,
  landedCount: count,
  unclearReviews: Type.Array(Review, {
    description: 'Reviews for only some patches, where it is not clear which',
  }),
  tally: Tally,
  checkSummary: nullable(CheckSummary),
  ...baseFields,
  ...dependencyFields,
  cover: nullable(Summary),
  patches: Type.Array(Summary),
  replaced: Type.Array(Summary),
};

export const SeriesPage = Type.Object({ items: Type.Array(Type.Object(series)), ...paging });

export const QueuePage = Type.Object({
  ...SeriesPage.properties,
  counts: Type.Object({ review: count, author: count, maintainer: count }),
});

export const Series = Type.Object({
  ...series,
  revisions: Type.Array(
    Type.Object({
      key: text,
      title: text,
      version: Type.Number(),
      date: time,
      latest: Type.Boolean({ description: 'True for the last revision that continues this series' }),
    }),
  ),
});

export const Comparison = Type.Object({
  from: text,
  to: text,
  items: Type.Array(
    Type.Object({
      change: Type.Enum(['unchanged', 'changed', 'added', 'dropped']),
      reason: nullable(
        Type.Enum(['landed', 'missing'], {
          description:
            'Why only one side has the patch: it landed, or the archive lacks that part of the other series',
        }),
      ),
      title: text,
      before: nullableText,
      after: nullableText,
      interdiff: text,
    }),
  ),
});
