import type { FastifyReply } from 'fastify';
import Type, { type Static } from 'typebox';
import { BASE_DESCRIPTIONS } from '../../archive/read/landing-phrases.ts';
import { requireMail } from '../../archive/read/mail.ts';
import type { Context, Server } from '../context.ts';
import { sendRepairedMbox, sendText } from '../downloads.ts';
import { byMessageId, fileResponse, okResponse, strictObject } from './route-schemas.ts';
import { count, nullable, nullableText, Person, Summary, text } from './schemas.ts';
import { SIDES } from '../../archive/bases/whole-file.ts';

const Commit = Type.Object({
  commit: text,
  title: text,
  author: Person,
  date: text,
  revertedBy: nullableText,
  patch: nullable(Summary),
  revisions: Type.Array(Summary, { description: 'Every revision of the patch, oldest first' }),
});

const BaseSource = Type.Enum(Object.keys(BASE_DESCRIPTIONS));
const Files = Type.Array(
  Type.Object({
    path: text,
    blob: nullableText,
    inferred: Type.Array(count, {
      description: 'Added lines whose white space is a guess, numbered in the new file',
    }),
    notes: Type.Array(text, { description: 'What else was done to its hunks' }),
  }),
);

const Repair = Type.Object({
  messageId: text,
  reconstruction: Type.Literal(true),
  base: nullableText,
  baseSource: BaseSource,
  after: Type.Array(text, { description: 'The earlier patches of its series that were applied first' }),
  files: Files,
  diff: text,
});

const SeriesRepair = Type.Object({
  base: text,
  baseSource: BaseSource,
  repository: count,
  repaired: Type.Array(Type.Object({ messageId: text, files: Files })),
  mbox: text,
});

const RepairOptions = strictObject({
  base: Type.Optional(
    Type.String({
      pattern: '^[0-9a-fA-F]{7,64}$',
      description: 'The id of the commit to repair against, which a linked branch must have',
    }),
  ),
  directory: Type.Optional(
    Type.String({ maxLength: 1000, description: "The folder that the patch's paths start from" }),
  ),
});

const SeriesRepairOptions = strictObject({
  ...RepairOptions.properties,
  tags: Type.Optional(
    Type.Enum(['all'], { description: "Also add the trailers that a reply gave in someone else's name" }),
  ),
});

export function landingRoutes(api: Server, { store, reads }: Context): void {
  const tags = ['git'];
  api.get(
    '/commits/:commit',
    {
      schema: {
        tags,
        operationId: 'getCommit',
        summary: 'Get the patch that a commit was made from, and its revisions',
        params: Type.Object({ commit: Type.String({ description: 'At least 7 hex digits' }) }),
        response: okResponse(Commit),
      },
    },
    ({ params }, reply) => reads.json('commit', { commit: params.commit }, reply),
  );

  api.get(
    '/messages/:messageId/files/:index/:side',
    {
      schema: {
        tags,
        operationId: 'getFile',
        summary: 'Download a whole file as it was before or after a patch, from a published repository',
        params: Type.Object({
          ...byMessageId.properties,
          index: Type.Integer({
            minimum: 0,
            description: "The index in the patch's `files`, counted from 0",
          }),
          side: Type.Enum([...SIDES]),
        }),
        response: fileResponse('text/plain'),
      },
    },
    async ({ params: { messageId, index, side } }, reply) => {
      const content = await reads(
        'file',
        { row: await requireMail(store.read, messageId), index, side },
        reply,
      );
      return sendText(reply, content);
    },
  );

  const repair = async (messageId: string, options: Static<typeof RepairOptions>, reply: FastifyReply) => {
    const repaired = await reads(
      'repair',
      { ...options, isLinkedOnly: true, row: await requireMail(store.read, messageId) },
      reply,
    );
    return { ...repaired, diff: Buffer.from(repaired.diff) };
  };
  const sharedSchema = { tags, params: byMessageId, querystring: RepairOptions };
  api.get(
    '/messages/:messageId/repair',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getRepair',
        summary: 'Reconstruct a damaged patch, or answer 422 with the reason',
        response: okResponse(Repair),
      },
    },
    async ({ params, query }, reply) => {
      const repaired = await repair(params.messageId, query, reply);
      return { ...repaired, diff: repaired.diff.toString() };
    },
  );
  api.get(
    '/messages/:messageId/repair/diff',
    {
      schema: {
        ...sharedSchema,
        operationId: 'getRepairDiff',
        summary: 'Download the reconstruction of a damaged patch, for git apply',
        response: fileResponse('text/plain'),
      },
    },
    async ({ params, query }, reply) => sendText(reply, (await repair(params.messageId, query, reply)).diff),
  );

  const repairSeries = async (
    messageId: string,
    { tags: trailers, ...options }: Static<typeof SeriesRepairOptions>,
    reply: FastifyReply,
  ) => {
    const row = await requireMail(store.read, messageId);
    const repaired = await reads(
      'seriesRepair',
      { ...options, isLinkedOnly: true, row, allTags: trailers === 'all' },
      reply,
    );
    return { ...repaired, mbox: Buffer.from(repaired.mbox) };
  };
  const seriesSchema = { ...sharedSchema, querystring: SeriesRepairOptions };
  api.get(
    '/series/:messageId/repair',
    {
      schema: {
        ...seriesSchema,
        operationId: 'getSeriesRepair',
        summary: 'Repair the damaged patches of a series, or answer 422 with the patch and the reason',
        response: okResponse(SeriesRepair),
      },
    },
    async ({ params, query }, reply) => {
      const repaired = await repairSeries(params.messageId, query, reply);
      return { ...repaired, mbox: repaired.mbox.toString() };
    },
  );
  api.get(
    '/series/:messageId/repair/mbox',
    {
      schema: {
        ...seriesSchema,
        operationId: 'getSeriesRepairMbox',
        summary: 'Download a series with its damaged patches repaired and labelled, for git am',
        response: fileResponse('application/mbox'),
      },
    },
    async ({ params, query }, reply) => {
      const { mbox } = await repairSeries(params.messageId, query, reply);
      return sendRepairedMbox(reply, mbox);
    },
  );
}
