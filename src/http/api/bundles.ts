import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { describeBundle, describeBundles, findBundles, requireBundle } from '../../archive/bundles/read.ts';
import { createBundle, deleteBundle, updateBundle } from '../../archive/bundles/write.ts';
import { BadInput } from '../../archive/errors.ts';
import { readerOf } from '../access.ts';
import { sendBundleMbox } from '../bundle-download.ts';
import type { Context, Server } from '../context.ts';
import { resolveListScope } from '../list-scope.ts';
import {
  createdResponse,
  fileResponse,
  noContentResponse,
  okResponse,
  strictObject,
} from './route-schemas.ts';
import { flag, text, serial } from './schemas.ts';

const Bundle = Type.Object({
  id: Type.Integer(),
  list: text,
  name: text,
  owner: Type.String({ description: 'The name of the token that made it' }),
  public: flag,
  created: text,
  patches: Type.Array(text, { description: 'Message-IDs, in order' }),
});
const messageIds = (description: string) => Type.Optional(Type.Array(text, { description }));
const fields = {
  public: Type.Optional(flag),
  patches: messageIds('Message-IDs, in order. A cover stands for the patches of its series'),
};

export function bundleRoutes(api: Server, context: Context): void {
  const { store } = context;
  const db = store.read;
  const tags = ['bundles'];
  const config = { scope: 'state' } as const;
  const one = { tags, params: Type.Object({ bundle: serial }), response: okResponse(Bundle) };
  const find = async (reply: FastifyReply, id: number) =>
    requireBundle(db, { id }, await readerOf(reply, context));
  const listOf = async (name: string | undefined) =>
    name === undefined ? undefined : (await resolveListScope(context, name)).filter;

  api.get(
    '/bundles',
    {
      schema: {
        tags,
        operationId: 'listBundles',
        summary: "List the public bundles and the token's own",
        querystring: strictObject({ list: Type.Optional(text), owner: Type.Optional(text) }),
        response: okResponse(Type.Object({ items: Type.Array(Bundle) })),
      },
    },
    async (request, reply) => {
      const { list, owner } = request.query;
      const filter = { reader: await readerOf(reply, context), list: await listOf(list), owner };
      return { items: await describeBundles(db, await findBundles(db, filter)) };
    },
  );

  api.post(
    '/bundles',
    {
      config,
      schema: {
        tags,
        operationId: 'createBundle',
        summary: 'Make a bundle',
        body: strictObject({
          name: text,
          list: Type.Optional(Type.String({ description: 'By default, the list that the patches share' })),
          ...fields,
        }),
        response: createdResponse(Bundle),
      },
    },
    async ({ body, actor }, reply) => {
      if (body.list !== undefined && !(await listOf(body.list)))
        throw new BadInput(`a bundle belongs to one list, got "${body.list}"`);
      const bundle = await describeBundle(db, await createBundle(store, body, actor));
      return reply.code(201).send(bundle);
    },
  );

  api.get(
    '/bundles/:bundle',
    { schema: { ...one, operationId: 'getBundle', summary: 'Get a bundle' } },
    async (request, reply) => describeBundle(db, await find(reply, request.params.bundle)),
  );

  api.get(
    '/bundles/:bundle/mbox',
    {
      schema: {
        ...one,
        operationId: 'getBundleMbox',
        summary: "Get a bundle's patches as an mbox for git am",
        response: fileResponse('text/plain'),
      },
    },
    async (request, reply) => sendBundleMbox(reply, context, await find(reply, request.params.bundle)),
  );

  api.patch(
    '/bundles/:bundle',
    {
      config,
      schema: {
        ...one,
        operationId: 'updateBundle',
        summary: 'Change a bundle',
        body: strictObject({
          name: Type.Optional(text),
          ...fields,
          add: messageIds('Patches to append'),
          remove: messageIds('Patches to take out'),
          move: Type.Optional(
            strictObject({
              patches: Type.Array(text, { description: 'Patches to move. They keep their order' }),
              position: Type.Integer({ minimum: 1, description: 'Where the first goes, counted from 1' }),
            }),
          ),
        }),
      },
    },
    async ({ params, body, actor }) =>
      describeBundle(db, await updateBundle(store, params.bundle, body, actor)),
  );

  api.delete(
    '/bundles/:bundle',
    {
      config,
      schema: {
        ...one,
        operationId: 'deleteBundle',
        summary: 'Delete a bundle',
        response: noContentResponse,
      },
    },
    async ({ params, actor }, reply) => {
      await deleteBundle(store, params.bundle, actor);
      return reply.code(204).send(null);
    },
  );
}
