import Type from 'typebox';
import { BadInput } from '../../archive/errors.ts';
import { replayEvents } from '../../archive/notifications/replay.ts';
import { isMailTarget } from '../../archive/notifications/webhook-target.ts';
import {
  addWebhook,
  ATTEMPTS_KEPT,
  describeWebhook,
  findWebhook,
  listWebhooks,
  readAttempts,
  removeWebhook,
  rotateSecret,
  setWebhookStatus,
  testWebhook,
  WEBHOOK_FORMATS,
  WEBHOOK_STATUSES,
  type NewWebhook,
} from '../../archive/notifications/webhooks.ts';
import { DEFAULT_OVERLAP_HOURS, MAX_OVERLAP_HOURS } from '../../archive/notifications/defaults.ts';
import type { Context, Server } from '../context.ts';
import { archiveUrlOf } from '../origin.ts';
import { EventType } from './events.ts';
import { createdResponse, noContentResponse, okResponse, strictObject } from './route-schemas.ts';
import { count, flag, nullable, nullableText, text, time, serial } from './schemas.ts';
import { Hints } from './search-schemas.ts';

const Webhook = Type.Object({
  id: count,
  url: Type.String({
    description: 'The URL without its credentials, its query string and any key in its path',
  }),
  format: Type.Enum([...WEBHOOK_FORMATS]),
  events: nullable(Type.Array(EventType)),
  query: nullableText,
  allowPrivate: flag,
  status: Type.Enum([...WEBHOOK_STATUSES]),
  created: text,
  pending: count,
  failed: count,
  nextTry: time,
  nextDigest: time,
  lastError: nullableText,
});
const NewWebhook = strictObject({
  url: text,
  format: Type.Optional(
    Type.Enum(['standard', 'chat'], {
      description: '`chat` sends one line, as Slack and Mattermost take it',
    }),
  ),
  events: Type.Optional(
    Type.Unsafe<NewWebhook['events']>({
      type: ['array', 'null'],
      items: EventType,
      minItems: 1,
      uniqueItems: true,
      description: 'The event types to deliver; all by default',
    }),
  ),
  query: Type.Optional(nullableText),
  allowPrivate: Type.Optional(flag),
});
const Attempt = Type.Object({
  date: text,
  event: nullable(count),
  milliseconds: count,
  status: nullable(count),
  error: nullableText,
});

export function webhookRoutes(api: Server, { store, sender, dispatcher, settings }: Context): void {
  const adminRoute = <Schema extends object>(operationId: string, summary: string, schema: Schema) => ({
    config: { scope: 'admin' as const },
    schema: { tags: ['webhooks'], operationId, summary, ...schema },
  });
  const params = Type.Object({ id: serial });

  api.get(
    '/webhooks',
    adminRoute('listWebhooks', 'List the webhooks', {
      response: okResponse(Type.Object({ items: Type.Array(Webhook) })),
    }),
    async () => ({
      items: await listWebhooks(store.read),
    }),
  );

  const Added = Type.Object({
    ...Webhook.properties,
    secret: Type.String({ description: 'The signing secret, which is shown only in this response' }),
    hints: Hints,
  });
  api.post(
    '/webhooks',
    adminRoute('addWebhook', 'Add a webhook', { body: NewWebhook, response: createdResponse(Added) }),
    async ({ body }, reply) => {
      // Or a token would be enough to send mail to anyone in the operator's name.
      if (isMailTarget(body.url))
        throw new BadInput('only the operator can add a mailto: address, with "patchtrail webhook add"');
      if (body.allowPrivate && !settings.allowsPrivateWebhooks)
        throw new BadInput('allowPrivate needs the operator to set PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS');
      return reply.code(201).send(await addWebhook(store, body));
    },
  );

  api.get(
    '/webhooks/:id',
    adminRoute('getWebhook', 'Get a webhook', { params, response: okResponse(Webhook) }),
    async (request) => describeWebhook(store.read, await findWebhook(store.read, request.params.id)),
  );

  api.delete(
    '/webhooks/:id',
    adminRoute('removeWebhook', 'Remove a webhook', { params, response: noContentResponse }),
    async (request, reply) => {
      await removeWebhook(store, request.params.id);
      return reply.code(204).send(null);
    },
  );

  for (const [action, status, summary] of [
    ['pause', 'paused', 'Pause deliveries, and keep the events for later'],
    ['resume', 'active', 'Resume deliveries now, after a pause, a 410 answer or failed attempts'],
  ] as const) {
    api.post(
      `/webhooks/:id/${action}`,
      adminRoute(`${action}Webhook`, summary, { params, response: okResponse(Webhook) }),
      (request) => setWebhookStatus(store, request.params.id, status),
    );
  }

  api.post(
    '/webhooks/:id/test',
    adminRoute('testWebhook', 'Send a test event now', { params, response: okResponse(Attempt) }),
    (request) => testWebhook(store, sender, request.params.id, archiveUrlOf(request, { settings })),
  );

  const rotateSchema = {
    params,
    querystring: strictObject({
      overlapHours: Type.Optional(
        Type.Integer({
          minimum: 0,
          maximum: MAX_OVERLAP_HOURS,
          default: DEFAULT_OVERLAP_HOURS,
          description: 'For how long requests are also signed with the old secret',
        }),
      ),
    }),
    response: okResponse(Type.Object({ id: count, secret: text, oldSecretUntil: text })),
  };
  api.post(
    '/webhooks/:id/rotate',
    adminRoute('rotateWebhookSecret', 'Make a new signing secret', rotateSchema),
    (request) => {
      if (Object.keys(request.body ?? {}).length > 0)
        throw new BadInput('this route takes no body; give the overlap as ?overlapHours=');
      return rotateSecret(store, request.params.id, request.query.overlapHours ?? DEFAULT_OVERLAP_HOURS);
    },
  );

  const Attempts = Type.Object({
    items: Type.Array(Attempt),
    failed: Type.Array(count, { description: 'The ids of the events whose delivery was given up' }),
  });
  api.get(
    '/webhooks/:id/attempts',
    adminRoute('listWebhookAttempts', 'List recent delivery attempts, newest first', {
      params,
      response: okResponse(Attempts),
    }),
    (request) => readAttempts(store.read, request.params.id, ATTEMPTS_KEPT),
  );

  const replaySchema = {
    params,
    body: strictObject({
      event: Type.Optional(serial),
      since: Type.Optional(text),
      failed: Type.Optional(flag),
    }),
    response: okResponse(Type.Object({ scheduled: count })),
  };
  api.post(
    '/webhooks/:id/replay',
    adminRoute(
      'replayWebhookEvents',
      'Deliver again one event, the events since a time, or the failed events',
      replaySchema,
    ),
    async (request) => {
      const scheduled = await replayEvents(store, request.params.id, request.body);
      dispatcher.wake();
      return { scheduled };
    },
  );
}
