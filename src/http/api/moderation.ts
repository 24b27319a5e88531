import Type, { type TSchema } from 'typebox';
import { BadInput } from '../../archive/errors.ts';
import { blockSender, listBlocks, unblockSender } from '../../archive/moderation/blocks.ts';
import { hideMail, unhideMail } from '../../archive/moderation/hide.ts';
import { MODERATION_KINDS, readModerations } from '../../archive/moderation/history.ts';
import {
  discardCopies,
  readWithheld,
  readWithheldRaw,
  releaseCopies,
  WITHHELD_STATUSES,
} from '../../archive/moderation/withheld.ts';
import { MAX_LENGTH } from '../../archive/tracking/validate.ts';
import type { Context, Server } from '../context.ts';
import { sendText } from '../downloads.ts';
import { findMatchesToHide, MAX_HIDDEN_AT_ONCE } from '../matches-to-hide.ts';
import {
  DEFAULT_PAGE_SIZE,
  fileResponse,
  filterParameters,
  noContentResponse,
  okResponse,
  pageParameters,
  strictObject,
} from './route-schemas.ts';
import { count, flag, nullable, nullableText, optionalText, text, serial } from './schemas.ts';

const config = { scope: 'moderate' } as const;
const some = { minItems: 1, maxItems: MAX_HIDDEN_AT_ONCE };
const note = optionalText(MAX_LENGTH.note);
const how = { note, dryRun: Type.Optional(flag) };
const which = { messageIds: Type.Optional(Type.Array(text, some)), q: Type.Optional(text) };
const paging = {
  limit: pageParameters.limit,
  before: Type.Optional({ ...serial, description: 'The `next` value of the previous page' }),
};
const pageOf = <Item extends TSchema>(item: Item) =>
  okResponse(Type.Object({ items: Type.Array(item), next: nullable(count) }));

const mail = { messageId: text, from: text, subject: nullableText };
const Outcome = okResponse(
  Type.Object({
    entry: nullable(Type.Integer({ description: 'Its number in the history, unless nothing was changed' })),
    items: Type.Array(Type.Object(mail)),
  }),
);
const status = Type.Enum([...WITHHELD_STATUSES]);
const Withheld = Type.Object({
  copy: count,
  status,
  ...mail,
  excerpt: text,
  lists: Type.Array(text),
  received: text,
});
const Block = Type.Object({ sender: text, list: nullableText, by: text, date: text });
const Entry = Type.Object({
  entry: count,
  kind: Type.Enum([...MODERATION_KINDS]),
  text,
  mailCount: count,
  messageIds: Type.Array(text, { description: 'The first 20' }),
  note: nullableText,
  by: text,
  date: text,
});

function requireOne<Value>(choices: Record<string, Value | undefined>): Value {
  const [first, second] = Object.values(choices).filter((each) => each !== undefined);
  if (first === undefined || second !== undefined)
    throw new BadInput(`expected exactly one of ${Object.keys(choices).join(', ')}`);
  return first;
}

const described = (operationId: string, summary: string) => ({ tags: ['moderation'], operationId, summary });

function hidingRoutes(api: Server, context: Context): void {
  const { store, dispatcher } = context;
  api.post(
    '/moderation/hide',
    {
      config,
      schema: {
        ...described('hideMail', 'Hide mails, or every match of a query'),
        body: strictObject({ ...which, list: filterParameters.list, ...how }),
        response: Outcome,
      },
    },
    async ({ body, actor: by }, reply) => {
      const named = requireOne<string | string[]>({ messageIds: body.messageIds, q: body.q });
      const mails = Array.isArray(named) ? named : await findMatchesToHide(context, reply, named, body.list);
      return hideMail(store, mails, { ...body, by }).finally(() => dispatcher.wake());
    },
  );
  api.post(
    '/moderation/unhide',
    {
      config,
      schema: {
        ...described(
          'unhideMail',
          'Bring back hidden mails, or those that a query or an entry of the history hid',
        ),
        body: strictObject({ ...which, entry: Type.Optional(serial), ...how }),
        response: Outcome,
      },
    },
    ({ body: { messageIds, q, entry, ...rest }, actor: by }) => {
      const hidden = requireOne<Parameters<typeof unhideMail>[1]>({
        messageIds,
        q: q === undefined ? q : { query: q },
        entry: entry === undefined ? entry : { entry },
      });
      return unhideMail(store, hidden, { ...rest, by }).finally(() => dispatcher.wake());
    },
  );
}

function withheldRoutes(api: Server, { store, dispatcher }: Context): void {
  api.get(
    '/moderation/mails',
    {
      config,
      schema: {
        ...described('listWithheld', 'List the mail that is held, blocked or hidden, latest first'),
        querystring: strictObject({ status: Type.Optional({ ...status, default: 'held' }), ...paging }),
        response: pageOf(Withheld),
      },
    },
    ({ query, actor }) =>
      readWithheld(store.read, actor, query.status ?? 'held', { limit: DEFAULT_PAGE_SIZE, ...query }),
  );
  api.get(
    '/moderation/mails/:copy/raw',
    {
      config,
      schema: {
        ...described('getWithheldRaw', 'Download such a mail'),
        params: Type.Object({ copy: serial }),
        response: fileResponse('text/plain'),
      },
    },
    async ({ params, actor }, reply) =>
      sendText(reply, await readWithheldRaw(store.read, actor, params.copy)),
  );
  const body = strictObject({ copies: Type.Array(serial, some), ...how });
  for (const [verb, summary, decide] of [
    ['release', 'Archive mail that is held or blocked', releaseCopies],
    ['discard', 'Erase mail that is held or blocked', discardCopies],
  ] as const)
    api.post(
      `/moderation/${verb}`,
      { config, schema: { ...described(`${verb}Mail`, summary), body, response: Outcome } },
      ({ body: sent, actor: by }) =>
        decide(store, sent.copies, { ...sent, by }).finally(() => dispatcher.wake()),
    );
}

function blockRoutes(api: Server, { store }: Context): void {
  const params = Type.Object({ sender: Type.String({ description: 'An address, or a domain after "@"' }) });
  const querystring = strictObject({
    list: Type.Optional(Type.String({ description: 'By default, all lists' })),
    note,
  });
  api.get(
    '/moderation/blocks',
    {
      config,
      schema: {
        ...described('listBlocks', 'List the blocked senders'),
        response: okResponse(Type.Object({ items: Type.Array(Block) })),
      },
    },
    async ({ actor }) => ({ items: await listBlocks(store.read, actor) }),
  );
  api.put(
    '/moderation/blocks/:sender',
    {
      config,
      schema: {
        ...described('blockSender', "Withhold a sender's mail from now on"),
        params,
        querystring,
        response: okResponse(Block),
      },
    },
    (request) =>
      blockSender(store, { ...request.params, ...request.query }, { ...request.query, by: request.actor }),
  );
  api.delete(
    '/moderation/blocks/:sender',
    {
      config,
      schema: {
        ...described('unblockSender', 'End a block'),
        params,
        querystring,
        response: noContentResponse,
      },
    },
    async ({ params: sent, query, actor: by }, reply) => {
      await unblockSender(store, { ...sent, ...query }, { ...query, by });
      return reply.code(204).send(null);
    },
  );
}

export function moderationRoutes(api: Server, context: Context): void {
  hidingRoutes(api, context);
  withheldRoutes(api, context);
  blockRoutes(api, context);
  api.get(
    '/moderation/history',
    {
      config,
      schema: {
        ...described('listModerations', 'List what moderators did, latest first'),
        querystring: strictObject(paging),
        response: pageOf(Entry),
      },
    },
    ({ query, actor }) => readModerations(context.store.read, actor, { limit: DEFAULT_PAGE_SIZE, ...query }),
  );
}
