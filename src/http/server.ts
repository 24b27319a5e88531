import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import fastify from 'fastify';
import Type from 'typebox';
import { findMessage, NotFound } from '../archive/read-mail.ts';
import { readRecord } from '../archive/records.ts';
import { QueryError } from '../query/tree.ts';
import type { Context, Server } from './context.ts';
import '@fastify/swagger';
import '@fastify/rate-limit';
import { operationRoutes } from './operations.ts';

export async function createServer(context: Context): Promise<Server> {
  const server = fastify({
    loggerInstance: context.log,
    routerOptions: { maxParamLength: 2000 },
  }).withTypeProvider<TypeBoxTypeProvider>();
  server.setErrorHandler((error: Error & { statusCode?: number }, _, reply) => {
    const status =
      error instanceof NotFound ? 404 : error instanceof QueryError ? 400 : (error.statusCode ?? 500);
    return reply.code(status).send({ error: { status, message: error.message } });
  });
  operationRoutes(server, context);
  const querystring = Type.Object({
    q: Type.Optional(Type.String()),
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000 })),
    cursor: Type.Optional(Type.String()),
  });
  server.get('/api/v1/search', { schema: { querystring } }, ({ query }) =>
    context.reads('search', { q: query.q ?? '', limit: query.limit ?? 25, cursor: query.cursor }),
  );
  server.get(
    '/api/v1/messages/:messageId',
    { schema: { params: Type.Object({ messageId: Type.String() }) } },
    async ({ params }) =>
      readRecord(context.store.read, await findMessage(context.store.read, params.messageId)),
  );
  return server;
}
