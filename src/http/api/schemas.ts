import Type, { type TProperties, type TSchema } from 'typebox';
import { EVIDENCE } from '../../archive/landing/records.ts';
import { DELEGATE_REASONS, SENDER_MATCHES, STATE_REASONS } from '../../archive/read/mail-status.ts';
import { KINDS } from '../../patch/analyse.ts';
import { DAMAGE_KINDS } from '../../patch/diff/model.ts';
import { CHECK_STATES, PARTIES, STATES } from '../../query/tree.ts';

export const nullable = <T extends TSchema>(schema: T) => Type.Union([schema, Type.Null()]);
export const text = Type.String();
export const nullableText = nullable(text);
export const optionalText = (maxLength: number) =>
  Type.Optional(Type.Unsafe<string | null>({ type: ['string', 'null'], maxLength }));
export const count = Type.Integer();
export const flag = Type.Boolean();
export const time = nullable(Type.String({ description: 'ISO 8601, in UTC' }));

const person = { name: nullableText, email: nullableText };
export const Person = Type.Object(person);
export const CheckState = Type.Enum([...CHECK_STATES]);
export const Check = Type.Object({
  context: text,
  state: CheckState,
  url: nullableText,
  description: nullableText,
  by: text,
  date: text,
});
export const Review = Type.Object({
  key: text,
  ...person,
  value: text,
  source: text,
  fromSender: flag,
  senderMatch: Type.Enum([...SENDER_MATCHES], {
    description: "What the trailer has in common with its reply's sender. With `none` it is not counted",
  }),
});
const Warnings = Type.Array(Type.Object({ code: text, message: text }));
export const State = Type.Enum([...STATES]);
export const MailStates = Type.Object({
  items: Type.Array(Type.Object({ messageId: text, state: nullable(State), delegate: nullableText })),
});
export const ActionResult = Type.Object({
  action: nullable(Type.Integer({ description: 'The number to undo it by. A dry run has none' })),
  ...MailStates.properties,
});
export const lastAction = Type.Optional(
  Type.Integer({
    minimum: 0,
    description:
      'The `lastAction` of a history. If the same thing was set on these mails since, the answer is 409',
  }),
);
export const Waiting = Type.Object({
  on: Type.Enum([...PARTIES]),
  since: time,
  reason: text,
  source: Type.String({ description: 'The Message-ID of the mail behind the reason' }),
});
export const Evidence = Type.Enum([...EVIDENCE]);
const Tally = Type.Object({ reviewed: count, acked: count, tested: count, nacked: count });

export const mailIdentity = {
  messageId: text,
  subject: nullableText,
  from: Person,
  date: time,
  kind: Type.Enum([...KINDS]),
};

export const mailStatus = {
  lists: Type.Array(text),
  thread: Type.String({ description: 'The Message-ID of the first mail of its thread' }),
  series: nullable(
    Type.Object({
      key: text,
      complete: flag,
      previous: nullableText,
      version: Type.Number(),
      position: count,
      total: nullable(count),
    }),
  ),
  reviews: Type.Array(Review),
  state: nullable(State),
  stateReason: nullable(
    Type.Object({
      code: Type.Enum([...STATE_REASONS]),
      text,
      source: nullable(Type.String({ description: 'The Message-ID or commit behind the state' })),
    }),
  ),
  delegate: nullableText,
  delegateReason: nullable(
    Type.Object({
      code: Type.Enum([...DELEGATE_REASONS]),
      source: Type.String({
        description: "The rule's path, or the Message-ID of the mail that was handed over",
      }),
    }),
  ),
  checks: Type.Array(Check, { description: 'The latest check of each context' }),
  landed: Type.Array(
    Type.Object({
      commit: text,
      evidence: Evidence,
      similarity: count,
      title: text,
      date: text,
      revertedBy: nullableText,
    }),
  ),
  landedRevision: nullable(Type.Object({ messageId: text, commit: text, isLater: flag })),
  conflicts: Type.Integer({ description: 'How many other mails have this Message-ID and different content' }),
};

const heading = {
  title: text,
  version: nullable(Type.Number()),
  index: nullable(count),
  total: nullable(count),
  prefixes: Type.Array(text),
};

const Patch = Type.Object({
  ...heading,
  author: Person,
  authorDate: time,
  message: text,
  notes: text,
  signedOffByAuthor: flag,
  diff: text,
  patchId: nullableText,
  damage: Type.Array(Type.Enum([...DAMAGE_KINDS])),
  files: Type.Array(
    Type.Object({
      path: text,
      oldPath: nullableText,
      added: count,
      removed: count,
      change: text,
      binary: flag,
    }),
  ),
});

export const Message = Type.Object({
  ...mailIdentity,
  to: Type.Array(Person),
  cc: Type.Array(Person),
  inReplyTo: nullableText,
  trailers: Type.Array(Type.Object({ key: text, value: text, ...person })),
  patch: nullable(Patch),
  cover: nullable(Type.Object(heading)),
  pull: nullable(Type.Object({ url: text, ref: nullableText })),
  attachments: Type.Array(
    Type.Object({
      name: nullableText,
      type: nullableText,
      size: nullable(count),
      url: nullableText,
      scrubbed: flag,
    }),
  ),
  warnings: Warnings,
  ...mailStatus,
});

const summary = {
  ...mailIdentity,
  title: nullableText,
  prefixes: Type.Array(text),
  added: nullable(count),
  removed: nullable(count),
  damaged: flag,
  tally: Tally,
  ...mailStatus,
};
export const Summary = Type.Object(summary);

const Snippet = Type.Object({
  text,
  highlights: Type.Array(Type.Object({ start: count, end: count }), {
    description: 'Spans of the text, in UTF-16 code units',
  }),
});

const paging = { total: count, next: nullable(Type.String({ description: 'The cursor of the next page' })) };

export const SearchPage = Type.Object({
  items: Type.Array(Type.Object({ ...summary, snippet: nullable(Snippet) })),
  ...paging,
});

export const Thread = Type.Object({
  thread: text,
  items: Type.Array(Type.Object({ ...summary, parent: nullableText, depth: count })),
});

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
  warnings: Warnings,
  previous: nullableText,
  state: State,
  waiting: nullable(Waiting),
  delegate: nullable(Type.String({ description: 'The user who has all of its patches' })),
  lastActivity: time,
  landedCount: count,
  unclearReviews: Type.Array(Review, {
    description: 'Reviews for only some patches, where it is not clear which',
  }),
  tally: Tally,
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
  revisions: Type.Array(Type.Object({ key: text, title: text, version: Type.Number(), date: time })),
});

export const Comparison = Type.Object({
  from: text,
  to: text,
  items: Type.Array(
    Type.Object({
      change: Type.Enum(['unchanged', 'changed', 'added', 'dropped']),
      title: text,
      before: nullableText,
      after: nullableText,
      interdiff: text,
    }),
  ),
});

export const PersonRecord = Type.Object({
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
  items: Type.Array(Type.Object({ name: text, messages: count, patches: count, first: time, last: time })),
});

export const Activity = Type.Object({
  items: Type.Array(Type.Object({ month: text, messages: count, patches: count })),
});

const ErrorBody = Type.Object(
  {
    error: Type.Object({
      status: count,
      code: text,
      message: text,
      position: Type.Optional(
        Type.Integer({ description: 'The position of the mistake in the query, counted from 0' }),
      ),
    }),
  },
  { description: 'An error' },
);

export const okResponse = <T extends TSchema>(schema: T) => ({ 200: schema, default: ErrorBody });

export const createdResponse = <T extends TSchema>(schema: T) => ({ 201: schema, default: ErrorBody });

/** The schema of a request's body or query, which refuses unknown fields. */
export const strictObject = <T extends TProperties>(fields: T) =>
  Type.Object(fields, { additionalProperties: false });

export const noContentResponse = {
  204: Type.Null({ description: 'Done; there is no body' }),
  default: ErrorBody,
};

export const fileResponse = (type: string) => ({
  200: { description: 'The file', content: { [type]: { schema: Type.Any() } } },
  default: ErrorBody,
});

export const byMessageId = Type.Object({
  messageId: Type.String({ description: 'A Message-ID without its angle brackets, percent-encoded' }),
});

export const filterParameters = {
  q: Type.Optional(Type.String({ description: 'A search query. An empty one matches all mail' })),
  list: Type.Optional(Type.String({ description: 'Search only this list' })),
};

export const DEFAULT_PAGE_SIZE = 25;
const MAX_PAGE_SIZE = 1000;

export const pageParameters = {
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: MAX_PAGE_SIZE, default: DEFAULT_PAGE_SIZE })),
  cursor: Type.Optional(Type.String({ description: 'The `next` value of the previous page' })),
};
