import Type from 'typebox';
import {
  count,
  mailIdentity,
  nullable,
  nullableText,
  paging,
  Person,
  SearchPage,
  Snippet,
  State,
  text,
  time,
} from './schemas.ts';
import { QueuePage, SeriesPage } from './series-schemas.ts';

const PersonRecord = Type.Object({
  email: text,
  name: nullableText,
  otherAddresses: Type.Array(text, {
    description: "Addresses that this person's patches give under the same name",
  }),
  sent: count,
  authored: count,
  signedOff: count,
  reviewed: count,
  acked: count,
  tested: count,
});

export const Lists = Type.Object({
  items: Type.Array(
    Type.Object({
      name: text,
      messages: count,
      patches: count,
      first: time,
      last: time,
      description: nullableText,
      address: nullable(Type.String({ description: 'The address that people post to' })),
      subscribe: nullable(Type.String({ description: 'The URL at which people subscribe' })),
      clonable: Type.Boolean({ description: 'Whether it can be mirrored as a public-inbox' }),
      thank: Type.Boolean({ description: 'Whether it thanks the sender of a series that lands' }),
    }),
  ),
});

export const Activity = Type.Object({
  items: Type.Array(Type.Object({ month: text, messages: count, patches: count })),
});

const hours = nullable(Type.Number());
const waits = (description: string) =>
  Type.Object({ series: count, medianHours: hours, p90Hours: hours }, { description });

export const ReviewActivity = Type.Object({
  months: Type.Array(
    Type.Object({
      month: text,
      sent: count,
      firstReview: waits('Of the series that were sent in the month, and have had an answer'),
      landing: waits('Of the series that landed in the month, from their first version'),
      open: Type.Integer({ description: "The series that were open at the month's end" }),
      openRecent: Type.Integer({ description: 'Those of them that were sent in the 90 days before' }),
    }),
  ),
  reviewers: Type.Array(Type.Object({ ...Person.properties, series: count, open: count }), {
    description: 'Who answered the most series in the 90 days up to `until`, and how many of those are open',
  }),
  until: time,
});

export const Hints = Type.Array(
  Type.Object({
    message: text,
    query: nullable(Type.String({ description: 'The query that was probably meant' })),
  }),
  { description: 'Signs that the query does not say what was meant' },
);

export const SearchResults = Type.Object({
  ...SearchPage.properties,
  previous: nullable(Type.String({ description: 'The cursor of the page before' })),
  hints: Hints,
});

export const Discussion = Type.Object(
  {
    ...Type.Omit(Type.Object(mailIdentity), ['kind']).properties,
    lists: Type.Array(text),
    snippet: nullable(Snippet),
    title: nullableText,
    head: Type.String({ description: 'The Message-ID of the mail that gives the title' }),
    mails: count,
    series: count,
    people: count,
    named: Type.Array(Person, { description: 'Who started it, and who else wrote most' }),
    started: time,
    lastActivity: time,
    outcome: nullable(
      Type.Object(
        { messageId: text, version: nullable(Type.Number()), state: State, commit: nullableText },
        { description: 'What became of its latest series or pull request' },
      ),
    ),
  },
  { description: 'The fields up to `snippet` are those of its best mail' },
);

export const DiscussionResults = Type.Object({
  items: Type.Array(Discussion),
  next: paging.next,
  hints: Hints,
});

export const SeriesResults = Type.Object({ ...SeriesPage.properties, hints: Hints });

export const QueueResults = Type.Object({ ...QueuePage.properties, hints: Hints });

export const PersonWithAddresses = Type.Object({
  ...PersonRecord.properties,
  addresses: Type.Array(text, {
    description: 'The addresses that a mailmap gives this person, all of which are counted',
  }),
});
