import Type from 'typebox';
import { BadInput } from '../../archive/errors.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { findHints } from '../../archive/search/hints.ts';
import { HISTORY_KINDS } from '../../archive/tracking/history-entry.ts';
import { lastActionId, readHistory, undo } from '../../archive/tracking/history.ts';
import { triage } from '../../archive/tracking/triage.ts';
import { MAX_LENGTH } from '../../archive/tracking/validate.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS } from '../links.ts';
import { resolveListScope } from '../list-scope.ts';
import { byMessageId, filterParameters, okResponse, strictObject } from './route-schemas.ts';
import {
  ActionResult,
  count,
  flag,
  lastAction,
  MailStates,
  nullable,
  nullableText,
  optionalText,
  text,
  serial,
} from './schemas.ts';
import { Hints } from './search-schemas.ts';
import { NewState, RESOURCES } from './tracking.ts';

/** A write holds the archive's one write lock, so a larger one belongs on the command line. */
const MAX_MATCHES = 5000;

const tags = ['triage'];
const config = { scope: 'state' } as const;
const delegate = Type.Unsafe<string | null>({
  type: ['string', 'null'],
  maxLength: MAX_LENGTH.name,
  description: "A token's name, or null for nobody",
});
const note = optionalText(MAX_LENGTH.note);
const History = Type.Object({
  items: Type.Array(
    Type.Object({
      action: count,
      kind: Type.Enum([...HISTORY_KINDS]),
      text,
      note: nullableText,
      messageIds: Type.Array(text),
      mailCount: Type.Integer({ description: 'How many mails it was set on in all' }),
      remainingCount: Type.Integer({ description: 'On how many of those it has not been undone' }),
      by: text,
      date: text,
      undone: nullable(Type.Object({ by: text, date: text })),
    }),
  ),
  lastAction: Type.Integer({ description: 'Send this with a write, to be told if someone acts in between' }),
});
const Undone = Type.Object({
  ...MailStates.properties,
  left: Type.Array(Type.Object({ messageId: text, action: count, by: text, text, date: text }), {
    description: 'The mails that were left as they are, each with the later change that stands on it',
  }),
});
const Bulk = strictObject({
  q: Type.String({ description: 'A search query' }),
  list: filterParameters.list,
  wholeSeries: Type.Optional(Type.Boolean({ description: 'Each match stands for its whole series' })),
  state: Type.Optional(NewState.properties.state),
  delegate: Type.Optional(delegate),
  note,
  dryRun: Type.Optional(flag),
  lastAction,
});

export function triageRoutes(api: Server, context: Context): void {
  const { store, dispatcher, reads } = context;
  const thenWake = <Result>(write: Promise<Result>) => write.finally(() => dispatcher.wake());

  for (const { path, resource, wholeSeries, target } of RESOURCES) {
    const shared = { tags, params: byMessageId, response: okResponse(ActionResult) };
    const body = strictObject({ delegate, note, lastAction });
    api.put(
      `${path}/delegate`,
      {
        config,
        schema: {
          ...shared,
          body,
          operationId: `set${resource}Delegate`,
          summary: `Hand ${target} to a user`,
        },
      },
      ({ params, body: sent, actor }) =>
        thenWake(triage(store, [{ ...params, wholeSeries }], { ...sent, by: actor }, sent)),
    );
    api.delete(
      `${path}/delegate`,
      {
        config,
        schema: {
          ...shared,
          operationId: `reset${resource}Delegate`,
          summary: `Let the rules delegate ${target} again`,
        },
      },
      ({ params, actor }) =>
        thenWake(triage(store, [{ ...params, wholeSeries }], { delegate: { auto: true }, by: actor })),
    );
    api.get(
      `${path}/history`,
      {
        schema: {
          ...shared,
          response: okResponse(History),
          operationId: `get${resource}History`,
          summary: `List who did what to ${target}, oldest first`,
        },
      },
      async ({ params }) => ({
        // This is read first, so that it cannot cover an action that the items lack.
        lastAction: await lastActionId(store.read),
        items: await readHistory(store.read, await requireMail(store.read, params.messageId), wholeSeries),
      }),
    );
  }

  api.post(
    '/triage',
    {
      config,
      schema: {
        tags,
        operationId: 'triageMatches',
        summary: 'Set the state or the delegate of every match',
        body: Bulk,
        response: okResponse(Type.Object({ ...ActionResult.properties, hints: Hints })),
      },
    },
    async ({ body, actor }, reply) => {
      const { filter } = await resolveListScope(context, body.list ?? ALL_LISTS);
      const { targets } = await reads('targets', { ...body, list: filter }, reply);
      if (targets.length > MAX_MATCHES)
        throw new BadInput(
          `expected at most ${MAX_MATCHES} matches, got ${targets.length}; narrow the query, or use the command line`,
        );
      const result = await thenWake(triage(store, targets, { ...body, by: actor }, body));
      return { ...result, hints: await findHints(store.read, body.q) };
    },
  );

  const params = Type.Object({ action: serial });
  api.post(
    '/actions/:action/undo',
    {
      config,
      schema: {
        tags,
        params,
        querystring: strictObject({ lastAction }),
        operationId: 'undoAction',
        summary: 'Take back a state, a delegation or a correction',
        response: okResponse(Undone),
      },
    },
    (request) => thenWake(undo(store, request.params.action, request.actor, request.query)),
  );
}
