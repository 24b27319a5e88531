import Type from 'typebox';
import { EVENT_TYPES } from '../../store/durable-schema.ts';
import type { Context, Server } from '../context.ts';
import { toPayload } from '../event-payload.ts';
import { originOf } from '../links.ts';
import {
  answers,
  Check,
  closed,
  count,
  Evidence,
  identity,
  maybeText,
  nullable,
  pageParameters,
  Person,
  Review,
  standing,
  State,
  text,
} from './schemas.ts';

export const EventType = Type.Enum([...EVENT_TYPES]);

const mail = {
  ...identity,
  title: text,
  prefixes: Type.Array(text),
  baseCommit: maybeText,
  author: Person,
  signedOffBy: Type.Array(Person),
  files: Type.Array(Type.Object({ path: text, oldPath: maybeText, added: count, removed: count })),
  url: text,
};

const Event = Type.Object({
  id: count,
  type: EventType,
  timestamp: text,
  data: Type.Object({
    ...mail,
    lists: standing.lists,
    thread: standing.thread,
    series: standing.series,
    state: standing.state,
    mboxUrl: text,
    checksUrl: maybeText,
    patches: Type.Optional(Type.Array(Type.Object(mail))),
    review: Type.Optional(Review),
    check: Type.Optional(Check),
    previousState: Type.Optional(nullable(State)),
    by: Type.Optional(maybeText),
    supersededBy: Type.Optional(text),
    commit: Type.Optional(text),
    evidence: Type.Optional(Evidence),
  }),
});

export function eventRoutes(api: Server, context: Context): void {
  const schema = {
    tags: ['events'],
    summary: 'The event log, oldest first',
    querystring: closed({
      after: Type.Optional(
        Type.Integer({
          minimum: 0,
          maximum: Number.MAX_SAFE_INTEGER,
          description: 'The id of the last event that was seen',
        }),
      ),
      limit: pageParameters.limit,
      type: Type.Optional(Type.Array(EventType)),
    }),
    response: answers(
      Type.Object({
        items: Type.Array(Event),
        next: nullable(Type.Integer({ description: '`after` for the next page' })),
      }),
    ),
  };
  api.get('/events', { schema }, async (request) => {
    const { after = 0, limit = 25, type } = request.query;
    const { items, next } = await context.reads('events', { after, limit, types: type });
    return {
      items: items.map((event) => ({ id: event.id, ...toPayload(event, originOf(request, context)) })),
      next,
    };
  });
}
