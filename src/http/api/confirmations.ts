import Type from 'typebox';
import { confirmReview, VERDICTS } from '../../archive/tracking/confirmations.ts';
import { MAX_LENGTH } from '../../archive/tracking/validate.ts';
import type { Context, Server } from '../context.ts';
import { byMessageId, createdResponse, strictObject } from './route-schemas.ts';
import { ActionResult, lastAction, nullableText, optionalText, text } from './schemas.ts';

const verdict = Type.Enum([...VERDICTS], { description: '`auto` takes the earlier verdict back' });
const Confirmation = Type.Object({
  verdict,
  sender: text,
  reviewer: text,
  text,
  note: nullableText,
  by: text,
  date: text,
  messageIds: Type.Array(text),
  action: ActionResult.properties.action,
});

export function confirmationRoutes(api: Server, { store, dispatcher }: Context): void {
  api.post(
    '/messages/:messageId/confirmations',
    {
      config: { scope: 'state' },
      schema: {
        tags: ['states and checks'],
        operationId: 'confirmReview',
        summary:
          "Say that a suspect mail is its sender's, or that a reply's sender is the reviewer whom it names",
        description:
          '`reviewer` is the address in the trailer, and is needed only if the reply gives several.',
        params: byMessageId,
        body: strictObject({
          verdict,
          reviewer: optionalText(MAX_LENGTH.url),
          note: optionalText(MAX_LENGTH.note),
          lastAction,
        }),
        response: createdResponse(Confirmation),
      },
    },
    async ({ params, body, actor }, reply) => {
      const made = await confirmReview(store, params.messageId, { ...body, by: actor }, body);
      dispatcher.wake();
      return reply.code(201).send(made);
    },
  );
}
