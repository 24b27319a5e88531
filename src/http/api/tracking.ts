import Type from 'typebox';
import { findMessage } from '../../archive/read/mail.ts';
import { addCheck, readChecks } from '../../archive/tracking/checks.ts';
import { readDecisions, setState } from '../../archive/tracking/decisions.ts';
import { MAX_LENGTH } from '../../archive/tracking/validate.ts';
import { STATES } from '../../query/tree.ts';
import type { Context, Server } from '../context.ts';
import {
  byMessageId,
  Check,
  CheckState,
  createdResponse,
  nullable,
  nullableText,
  okResponse,
  State,
  strictObject,
  text,
} from './schemas.ts';

const prose = (maxLength: number) =>
  Type.Optional(Type.Unsafe<string | null>({ type: ['string', 'null'], maxLength }));

const NewState = strictObject({
  state: Type.Enum([...STATES, 'auto'], { description: '`auto` hands the state back to the archive' }),
  note: prose(MAX_LENGTH.note),
});
const NewCheck = strictObject({
  context: Type.String({
    maxLength: MAX_LENGTH.name,
    description: 'Names the test, such as build/x86',
  }),
  state: CheckState,
  url: prose(MAX_LENGTH.url),
  description: prose(MAX_LENGTH.description),
});
const Decision = Type.Object({ state: nullable(State), note: nullableText, by: text, date: text });

export function trackingRoutes(api: Server, { store, dispatcher }: Context): void {
  const about = { tags: ['states and checks'], params: byMessageId };

  for (const [path, wholeSeries, what] of [
    ['/messages/:messageId', false, 'a patch'],
    ['/series/:messageId', true, 'each patch of a series'],
  ] as const) {
    const States = Type.Object({
      items: Type.Array(Type.Object({ messageId: text, state: nullable(State) })),
    });
    api.put(
      `${path}/state`,
      {
        config: { scope: 'state' },
        schema: {
          ...about,
          summary: `Set the state of ${what}`,
          body: NewState,
          response: okResponse(States),
        },
      },
      async ({ params, body, actor }) => {
        const decision = {
          state: body.state === 'auto' ? null : body.state,
          note: body.note || null,
          by: actor,
        };
        const items = await setState(store, { ...params, wholeSeries }, decision);
        dispatcher.wake();
        return { items };
      },
    );

    const Posted = Type.Object({ ...Check.properties, messageIds: Type.Array(text) });
    api.post(
      `${path}/checks`,
      {
        config: { scope: 'checks' },
        schema: {
          ...about,
          summary: `Post a check on ${what}`,
          body: NewCheck,
          response: createdResponse(Posted),
        },
      },
      async ({ params, body, actor }, reply) => {
        const check = await addCheck(store, { ...params, wholeSeries }, body, actor);
        dispatcher.wake();
        return reply.code(201).send(check);
      },
    );
  }

  const History = Type.Object({ state: nullable(State), history: Type.Array(Decision) });
  api.get(
    '/messages/:messageId/state',
    { schema: { ...about, summary: "A patch's state, and who set it when", response: okResponse(History) } },
    async ({ params }) => {
      const row = await findMessage(store.read, params.messageId);
      return { state: row.state, history: await readDecisions(store.read, row) };
    },
  );

  api.get(
    '/messages/:messageId/checks',
    {
      schema: {
        ...about,
        summary: 'Every check of a patch, oldest first',
        response: okResponse(Type.Object({ items: Type.Array(Check) })),
      },
    },
    async ({ params }) => ({
      items: await readChecks(store.read, await findMessage(store.read, params.messageId)),
    }),
  );
}
