import Type from 'typebox';
import { BadInput } from '../../archive/errors.ts';
import {
  addWebhook,
  ATTEMPTS_KEPT,
  DEFAULT_OVERLAP_HOURS,
  describeWebhook,
  findWebhook,
  listWebhooks,
  MAX_OVERLAP_HOURS,
  readAttempts,
  removeWebhook,
  replayEvents,
  rotateSecret,
  setWebhookStatus,
  testWebhook,
  WEBHOOK_STATUSES,
  type NewWebhook,
} from '../../archive/events/webhooks.ts';
import type { Context, Server } from '../context.ts';
import { EventType } from './events.ts';
import {
  count,
  createdResponse,
  flag,
  nullable,
  nullableText,
  okResponse,
  strictObject,
  text,
  time,
} from './schemas.ts';

const Id = Type.Integer({ minimum: 1, maximum: Number.MAX_SAFE_INTEGER });
const Webhook = Type.Object({
  id: count,
  url: Type.String({ description: 'Without its login, its query and any key in its path' }),
  events: nullable(Type.Array(EventType)),
  query: nullableText,
  allowPrivate: flag,
  status: Type.Enum([...WEBHOOK_STATUSES]),
  created: text,
  pending: count,
  failed: count,
  nextTry: time,
  lastError: nullableText,
});
const NewWebhook = strictObject({
  url: text,
  events: Type.Optional(
    Type.Unsafe<NewWebhook['events']>({
      type: ['array', 'null'],
      items: EventType,
      minItems: 1,
      uniqueItems: true,
      description: 'All by default',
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
  const route = <Schema extends object>(summary: string, schema: Schema) => ({
    config: { scope: 'admin' as const },
    schema: { tags: ['webhooks'], summary, ...schema },
  });
  const params = Type.Object({ id: Id });

  api.get(
    '/webhooks',
    route('The webhooks', { response: okResponse(Type.Object({ items: Type.Array(Webhook) })) }),
    async () => ({
      items: await listWebhooks(store.read),
    }),
  );

  const Added = Type.Object({
    ...Webhook.properties,
    secret: Type.String({ description: 'Shown only here' }),
  });
  api.post(
    '/webhooks',
    route('Add a webhook', { body: NewWebhook, response: createdResponse(Added) }),
    async ({ body }, reply) => {
      if (body.allowPrivate && !settings.allowsPrivateWebhooks)
        throw new BadInput('allowPrivate needs the operator to set PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS');
      return reply.code(201).send(await addWebhook(store, body));
    },
  );

  api.get('/webhooks/:id', route('One webhook', { params, response: okResponse(Webhook) }), async (request) =>
    describeWebhook(store.read, await findWebhook(store.read, request.params.id)),
  );

  api.delete('/webhooks/:id', route('Remove a webhook', { params }), async (request, reply) => {
    await removeWebhook(store, request.params.id);
    return reply.code(204).send();
  });

  for (const [action, status, summary] of [
    ['pause', 'paused', 'Hold its events back'],
    ['resume', 'active', 'Deliver now, after a pause, a 410 or failed tries'],
  ] as const) {
    api.post(
      `/webhooks/:id/${action}`,
      route(summary, { params, response: okResponse(Webhook) }),
      (request) => setWebhookStatus(store, request.params.id, status),
    );
  }

  api.post(
    '/webhooks/:id/test',
    route('Send a test now', { params, response: okResponse(Attempt) }),
    (request) => testWebhook(store, sender, request.params.id),
  );

  const rotation = {
    params,
    querystring: strictObject({
      overlapHours: Type.Integer({ minimum: 0, maximum: MAX_OVERLAP_HOURS, default: DEFAULT_OVERLAP_HOURS }),
    }),
    response: okResponse(Type.Object({ id: count, secret: text, oldSecretUntil: text })),
  };
  api.post('/webhooks/:id/rotate', route('Make a new secret', rotation), (request) => {
    if (Object.keys(request.body ?? {}).length > 0)
      throw new BadInput('this takes no body; give the overlap as ?overlapHours=');
    return rotateSecret(store, request.params.id, request.query.overlapHours);
  });

  const Attempts = Type.Object({
    items: Type.Array(Attempt),
    failed: Type.Array(count, { description: 'The events that were given up on' }),
  });
  api.get(
    '/webhooks/:id/attempts',
    route('Recent attempts, newest first', { params, response: okResponse(Attempts) }),
    (request) => readAttempts(store.read, request.params.id, ATTEMPTS_KEPT),
  );

  const replaying = {
    params,
    body: strictObject({ event: Type.Optional(Id), since: Type.Optional(text), failed: Type.Optional(flag) }),
    response: okResponse(Type.Object({ scheduled: count })),
  };
  api.post(
    '/webhooks/:id/replay',
    route('Send again one event, all since a time, or all that failed', replaying),
    async (request) => {
      const scheduled = await replayEvents(store, request.params.id, request.body);
      dispatcher.wake();
      return { scheduled };
    },
  );
}
