import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import { correct, CORRECTION_KINDS, readCorrections } from '../../archive/tracking/corrections.ts';
import { MAX_LENGTH } from '../../archive/tracking/validate.ts';
import type { Context, Server } from '../context.ts';
import { byMessageId, createdResponse, okResponse, strictObject } from './route-schemas.ts';
import { ActionResult, flag, lastAction, nullable, nullableText, optionalText, text } from './schemas.ts';
import { RESOURCES } from './tracking.ts';

const kind = Type.Enum([...CORRECTION_KINDS], { description: '`auto` withdraws the earlier corrections' });
const Correction = Type.Object({
  kind,
  target: nullableText,
  note: nullableText,
  by: text,
  date: text,
  holds: flag,
});

const Made = Type.Object({
  ...Correction.properties,
  ...ActionResult.properties,
  unchanged: nullable(
    Type.String({ description: 'Why nothing was changed or stored. The status is then 200' }),
  ),
});
const NewCorrection = strictObject({
  kind,
  target: optionalText(MAX_LENGTH.url),
  note: optionalText(MAX_LENGTH.note),
  force: Type.Optional(
    Type.Boolean({ description: "Confirms taking another patch's commit, or closing the newer series" }),
  ),
  lastAction,
});

export function correctionRoutes(api: Server, { store, dispatcher }: Context): void {
  const sharedSchema = { tags: ['states and checks'], params: byMessageId };

  for (const { path, wholeSeries } of RESOURCES)
    api.post(
      `${path}/corrections`,
      {
        config: { scope: 'state' },
        schema: {
          ...sharedSchema,
          operationId: wholeSeries ? 'addSeriesCorrection' : 'addCorrection',
          summary: `Say that a series revises another or that ${wholeSeries ? 'it' : 'a patch'} landed, or that it did not`,
          body: NewCorrection,
          response: { ...okResponse(Made), ...createdResponse(Made) },
        },
      },
      async ({ params, body, actor: by }, reply) => {
        const correction = { ...body, target: body.target ?? null, note: body.note || null, wholeSeries, by };
        const made = await correct(store, params.messageId, correction, body);
        dispatcher.wake();
        return reply.code(made.unchanged ? 200 : 201).send(made);
      },
    );

  api.get(
    '/messages/:messageId/corrections',
    {
      schema: {
        ...sharedSchema,
        operationId: 'listCorrections',
        summary: "List a mail's corrections, oldest first",
        response: okResponse(Type.Object({ items: Type.Array(Correction) })),
      },
    },
    async ({ params }) => ({
      items: await readCorrections(store.read, await requireMail(store.read, params.messageId)),
    }),
  );
}
