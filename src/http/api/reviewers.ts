import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import { REASON_CODES } from '../../archive/reviewers/grounds.ts';
import { DEFAULT_SUGGESTIONS, MAX_SUGGESTIONS } from '../../archive/reviewers/suggest.ts';
import type { Context, Server } from '../context.ts';
import { byMessageId, okResponse, strictObject } from './route-schemas.ts';
import { flag, nullable, nullableText, text } from './schemas.ts';

const Suggestions = Type.Object({
  items: Type.Array(
    Type.Object({
      name: nullableText,
      email: text,
      reasons: Type.Array(Type.Object({ code: Type.Enum([...REASON_CODES]), text })),
    }),
    { description: 'The best first. A closed series has none' },
  ),
  isUnanswered: flag,
});

const OwnFiles = Type.Object({
  q: nullable(Type.String({ description: 'A query for /queue. It is null if no open series can match' })),
});

export function reviewerRoutes(api: Server, { reads, store }: Context): void {
  api.get(
    '/series/:messageId/reviewers',
    {
      schema: {
        tags: ['series'],
        operationId: 'suggestReviewers',
        summary: 'Suggest reviewers for an open series',
        params: byMessageId,
        querystring: strictObject({
          limit: Type.Optional(
            Type.Integer({ minimum: 1, maximum: MAX_SUGGESTIONS, default: DEFAULT_SUGGESTIONS }),
          ),
        }),
        response: okResponse(Suggestions),
      },
    },
    async ({ params, query: { limit } }, reply) =>
      reads('reviewers', { row: await requireMail(store.read, params.messageId), limit }, reply),
  );

  api.get(
    '/people/:email/files',
    {
      schema: {
        tags: ['people'],
        operationId: 'getFilesQuery',
        summary: "Get the query for others' open series in a person's files",
        params: Type.Object({ email: text }),
        response: okResponse(OwnFiles),
      },
    },
    async ({ params: { email } }, reply) => ({ q: await reads('ownFiles', { email }, reply) }),
  );
}
