// The schemas of a mail's records, and of the fields that other records share.
import Type, { type TSchema } from 'typebox';
import { EVIDENCE } from '../../archive/references/landings.ts';
import {
  CONFIRMATIONS,
  DELEGATE_REASONS,
  SENDER_MATCHES,
  STATE_REASONS,
} from '../../archive/read/mail-status.ts';
import { FIX_EVIDENCE } from '../../archive/references/fixed-mail.ts';
import { KINDS } from '../../patch/analyse.ts';
import { DAMAGE_KINDS } from '../../patch/diff/model.ts';
import { CHECK_STATES, PARTIES, STATES } from '../../query/tree.ts';
import { AUTHENTICITY_RESULTS, VERIFIERS } from '../../archive/read/authenticity.ts';

export const nullable = <T extends TSchema>(schema: T) => Type.Union([schema, Type.Null()]);
export const text = Type.String();
export const nullableText = nullable(text);
export const optionalText = (maxLength: number) =>
  Type.Optional(Type.Unsafe<string | null>({ type: ['string', 'null'], maxLength }));
export const count = Type.Integer();
export const serial = Type.Integer({ minimum: 1, maximum: Number.MAX_SAFE_INTEGER });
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
  confirmation: Type.Optional(
    Type.Enum([...CONFIRMATIONS], {
      description:
        "Present if only the name is the sender's. With `unconfirmed` or `rejected` it is not counted",
    }),
  ),
  sender: Type.Optional(Type.String({ description: 'Present with `confirmation`: who sent the reply' })),
});
export const Warnings = Type.Array(Type.Object({ code: text, message: text }));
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
      'The `lastAction` of a history. If this would override what was set since, the answer is 409',
  }),
);
export const Waiting = Type.Object({
  on: Type.Enum([...PARTIES]),
  since: time,
  reason: text,
  source: Type.String({ description: 'The Message-ID of the mail behind the reason' }),
});
export const Evidence = Type.Enum([...EVIDENCE]);
export const Tally = Type.Object({ reviewed: count, acked: count, tested: count, nacked: count });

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
      report: Type.Optional(
        Type.Object(
          { by: text, tree: nullableText, commit: nullableText, pull: nullableText },
          { description: 'With the code `reported`: who reported the landing, and what the report names' },
        ),
      ),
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
  authenticity: Type.Object({
    result: Type.Enum([...AUTHENTICITY_RESULTS], {
      description: 'Most honest mail is unverified. Suspect mail may be forged',
    }),
    by: nullable(Type.Enum([...VERIFIERS])),
  }),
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

const FixEvidence = Type.Enum([...FIX_EVIDENCE], {
  description: "What links the trailer to the mail: the commit's id, or only its quoted title",
});
const fixSource = Type.String({ description: 'The Message-ID of the patch or reply that has the trailer' });

export const FixedBy = Type.Array(
  Type.Object({
    messageId: text,
    title: text,
    from: Person,
    date: time,
    state: nullable(State),
    commit: nullable(Type.String({ description: 'The commit that the fix landed as' })),
    source: fixSource,
    evidence: FixEvidence,
  }),
  { description: 'The later patches that say they fix it, with one entry for the revisions of each' },
);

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
  fixes: Type.Array(
    Type.Object({
      commit: text,
      title: nullableText,
      source: fixSource,
      messageId: nullableText,
      evidence: nullable(FixEvidence),
    }),
    { description: 'The commits that it fixes, each with the mail that it came from' },
  ),
  fixedBy: FixedBy,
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

export const Snippet = Type.Object({
  text,
  highlights: Type.Array(Type.Object({ start: count, end: count }), {
    description: 'Spans of the text, in UTF-16 code units',
  }),
});

export const paging = {
  total: count,
  next: nullable(Type.String({ description: 'The cursor of the next page' })),
};

export const SearchPage = Type.Object({
  items: Type.Array(Type.Object({ ...summary, snippet: nullable(Snippet) })),
  ...paging,
});

export const Thread = Type.Object({
  thread: text,
  items: Type.Array(Type.Object({ ...summary, parent: nullableText, depth: count })),
});
