import Type from 'typebox';
import { requireMail } from '../../archive/read/mail.ts';
import { PASSINGS, toLocation } from '../../archive/why/locate.ts';
import { MAX_DIFF_BYTES } from '../../archive/why/similar.ts';
import type { Context, Server } from '../context.ts';
import { ALL_LISTS } from '../links.ts';
import { resolveListScope } from '../list-scope.ts';
import { SeriesRemark } from './remark-schemas.ts';
import { byMessageId, filterParameters, okResponse, strictObject } from './route-schemas.ts';
import { count, Evidence, FixedBy, nullable, nullableText, Person, State, text, time } from './schemas.ts';
import { Discussion } from './search-schemas.ts';
import { DiscussionText, textParameters } from './text-schemas.ts';

const brief = {
  commit: text,
  title: text,
  messageId: nullable(Type.String({ description: 'The patch that the commit was made from' })),
};
const lines = Type.Array(count, { description: 'The asked lines that this commit wrote' });

const Lead = Type.Object({
  messageId: text,
  title: text,
  from: Person,
  date: time,
  version: Type.Number(),
  state: nullable(State),
});

const Why = Type.Object({
  ...brief,
  author: Person,
  date: text,
  revertedBy: nullableText,
  evidence: nullable(Evidence),
  similarity: nullable(count),
  message: nullable(
    Type.String({ description: "The commit's message, if it has no mail and its repository is published" }),
  ),
  location: nullable(
    Type.Object({
      path: text,
      first: count,
      last: count,
      text: nullable(Type.Array(text, { description: 'Null unless the repository is published' })),
    }),
  ),
  lines,
  passed: Type.Array(Type.Object({ ...brief, how: Type.Enum([...PASSINGS]) }), {
    description: 'The later commits that only moved or reformatted the lines',
  }),
  others: Type.Array(Type.Object({ ...brief, lines }), {
    description: 'The commits that wrote the other lines of a range',
  }),
  revisions: Type.Array(
    Type.Object({ messageId: text, version: Type.Number(), date: time, state: nullable(State) }),
  ),
  reviewers: Type.Array(Type.Object({ key: text, ...Person.properties })),
  remarks: Type.Array(SeriesRemark, { description: 'Those on the asked lines, in any revision' }),
  edits: nullable(Type.String({ description: 'What the maintainer changed, as an interdiff' })),
  fixedBy: FixedBy,
  namedBy: Type.Array(Lead, { description: 'Up to five other patches whose message names the commit' }),
  guesses: Type.Array(Lead, {
    description: 'If the commit has no mail: patches that add the same lines. Each is only a guess',
  }),
  discussion: DiscussionText,
});

const SimilarResults = Type.Object({
  items: Type.Array(
    Type.Object({
      ...Discussion.properties,
      similarity: Type.Integer({
        description: 'The share of changed lines that its best patch has in common, in percent',
      }),
      sharedFiles: count,
      state: nullable(State),
    }),
  ),
});

const DEFAULT_SIMILAR = 10;
const similarParameters = {
  list: filterParameters.list,
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 100, default: DEFAULT_SIMILAR })),
};

export function whyRoutes(api: Server, context: Context): void {
  const { reads, store } = context;
  const tags = ['git'];
  const listOf = async (name = ALL_LISTS) => (await resolveListScope(context, name)).filter;
  api.get(
    '/why',
    {
      schema: {
        tags,
        operationId: 'getWhy',
        summary: 'Get the commit behind some lines, its patch, and the discussion of every revision',
        querystring: strictObject({
          list: filterParameters.list,
          commit: Type.Optional(
            Type.String({
              description: 'At least 7 hex digits. With a path, the commit in which to take the file',
            }),
          ),
          path: Type.Optional(
            Type.String({
              description: 'From the top of the repository, or an end of it that only one file has',
            }),
          ),
          line: Type.Optional(Type.String({ description: 'A line such as 12, or a range such as 12-20' })),
          ...textParameters,
        }),
        response: okResponse(Why),
      },
    },
    async ({ query: { list, path, line, ...options } }, reply) =>
      reads.json('why', { ...options, list: await listOf(list), location: toLocation(path, line) }, reply),
  );

  api.get(
    '/messages/:messageId/similar',
    {
      schema: {
        tags: ['search'],
        operationId: 'listSimilar',
        summary: 'Find other discussions with a patch like this one, and what became of them',
        params: byMessageId,
        querystring: strictObject(similarParameters),
        response: okResponse(SimilarResults),
      },
    },
    async ({ params, query: { list, limit = DEFAULT_SIMILAR } }, reply) =>
      reads.json(
        'similar',
        { list: await listOf(list), limit, row: await requireMail(store.read, params.messageId) },
        reply,
      ),
  );

  api.post(
    '/similar',
    {
      config: { scope: 'read' },
      bodyLimit: 2 * MAX_DIFF_BYTES,
      schema: {
        tags: ['search'],
        operationId: 'findSimilar',
        summary: 'Find the discussions with a patch like a diff, and what became of them',
        body: strictObject({ diff: text, ...similarParameters }),
        response: okResponse(SimilarResults),
      },
    },
    async ({ body: { diff, list, limit = DEFAULT_SIMILAR } }, reply) =>
      reads.json('similar', { diff, list: await listOf(list), limit }, reply),
  );
}
