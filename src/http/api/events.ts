import Type from 'typebox';
import { EVENT_TYPES } from '../../archive/events/read.ts';
import type { Context, Server } from '../context.ts';
import { toPayload } from '../event-payload.ts';
import { archiveUrlOf } from '../origin.ts';
import { baseFields } from './base-schemas.ts';
import { DEFAULT_PAGE_SIZE, okResponse, pageParameters, strictObject } from './route-schemas.ts';
import {
  Check,
  count,
  Evidence,
  mailIdentity,
  mailStatus,
  nullable,
  nullableText,
  Person,
  Review,
  State,
  text,
  Waiting,
} from './schemas.ts';

export const EventType = Type.Enum([...EVENT_TYPES]);

const eventMail = {
  ...mailIdentity,
  title: text,
  prefixes: Type.Array(text),
  baseCommit: nullableText,
  author: Person,
  signedOffBy: Type.Array(Person),
  files: Type.Array(Type.Object({ path: text, oldPath: nullableText, added: count, removed: count })),
  authenticity: mailStatus.authenticity,
  url: text,
};

const Event = Type.Object({
  id: count,
  type: EventType,
  timestamp: text,
  data: Type.Object({
    ...eventMail,
    lists: mailStatus.lists,
    thread: mailStatus.thread,
    series: mailStatus.series,
    state: mailStatus.state,
    mboxUrl: text,
    mboxWithDependenciesUrl: nullableText,
    checksUrl: nullableText,
    base: Type.Optional(baseFields.base),
    applies: Type.Optional(baseFields.applies),
    conflict: Type.Optional(baseFields.conflict),
    remaining: Type.Optional(baseFields.remaining),
    git: Type.Optional(baseFields.git),
    dependsOn: Type.Optional(Type.Array(text)),
    patches: Type.Optional(Type.Array(Type.Object(eventMail))),
    review: Type.Optional(Review),
    check: Type.Optional(Check),
    context: Type.Optional(nullableText),
    previousState: Type.Optional(nullable(State)),
    waiting: Type.Optional(Waiting),
    previousWaiting: Type.Optional(nullable(Waiting)),
    delegate: Type.Optional(nullableText),
    previousDelegate: Type.Optional(nullableText),
    by: Type.Optional(nullableText),
    supersededBy: Type.Optional(text),
    commit: Type.Optional(text),
    evidence: Type.Optional(Evidence),
  }),
});

export function eventRoutes(api: Server, context: Context): void {
  const schema = {
    tags: ['events'],
    operationId: 'listEvents',
    summary: 'List events, oldest first',
    querystring: strictObject({
      after: Type.Optional(
        Type.Integer({
          minimum: 0,
          maximum: Number.MAX_SAFE_INTEGER,
          description: 'The id of the last event that you have read',
        }),
      ),
      limit: pageParameters.limit,
      type: Type.Optional(Type.Array(EventType)),
    }),
    response: okResponse(
      Type.Object({
        items: Type.Array(Event),
        next: nullable(Type.Integer({ description: 'Pass this as `after` to get the next page' })),
      }),
    ),
  };
  api.get('/events', { schema }, async (request, reply) => {
    const { after = 0, limit = DEFAULT_PAGE_SIZE, type } = request.query;
    const { items, next } = await context.reads('events', { after, limit, types: type }, reply);
    return {
      items: items.map((event) => ({ id: event.id, ...toPayload(event, archiveUrlOf(request, context)) })),
      next,
    };
  });
}
