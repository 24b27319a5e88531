import etag from '@fastify/etag';
import rateLimit from '@fastify/rate-limit';
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import fastify, { LogController } from 'fastify';
import { NotFound } from '../archive/errors.ts';
import { MAX_QUERY_BYTES } from '../query/parse.ts';
import { guardRoutes } from './access.ts';
import { apiRoutes } from './api/routes.ts';
import type { Context, Server } from './context.ts';
import { describeInvalid, sendError } from './errors.ts';
import { loreRoutes } from './lore/routes.ts';
import { operationRoutes } from './operations.ts';
import { pageRoutes } from './pages/routes.ts';

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
};
const LOOPBACK = /^(?:127\.|::1$|::ffff:127\.)/;

export async function createServer(context: Context): Promise<Server> {
  const { settings } = context;
  const server = fastify({
    loggerInstance: context.log,
    logController: new LogController({ disableRequestLogging: true }),
    trustProxy: settings.trustedProxies.length > 0 && settings.trustedProxies,
    // Room for the longest query with every byte percent-encoded, so that its own limit is what a client meets.
    http: { maxHeaderSize: 4 * MAX_QUERY_BYTES },
    routerOptions: { maxParamLength: 2000 },
    bodyLimit: 64 * 1024,
    // A misspelt field of a body must be refused, and not dropped.
    ajv: { customOptions: { removeAdditional: false } },
    schemaErrorFormatter: describeInvalid,
    forceCloseConnections: true,
    frameworkErrors: (error, request, reply) => sendError(error, request, reply.headers(SECURITY_HEADERS)),
  }).withTypeProvider<TypeBoxTypeProvider>();

  server.addHook('onRequest', async (_, reply) => void reply.headers(SECURITY_HEADERS));
  guardRoutes(server, context);
  server.setErrorHandler(sendError);
  server.setNotFoundHandler((request, reply) =>
    sendError(new NotFound('there is nothing at this address'), request, reply),
  );
  await server.register(etag, { weak: true });
  if (settings.rateLimit > 0) {
    await server.register(rateLimit, {
      max: settings.rateLimit,
      timeWindow: 60_000,
      allowList: ({ ip }) => LOOPBACK.test(ip),
    });
  }

  await apiRoutes(server, context);
  operationRoutes(server, context);
  pageRoutes(server, context);
  await server.register(async (scope: Server) => loreRoutes(scope, context));
  return server;
}
