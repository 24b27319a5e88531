import rateLimit from '@fastify/rate-limit';
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import { NotFound } from '../archive/errors.ts';
import { MAX_QUERY_BYTES } from '../query/parse.ts';
import { guardRoutes } from './access.ts';
import { addBudgets, clientOf, isLoopback } from './admission.ts';
import { apiRoutes } from './api/routes.ts';
import { basePathOf, underBasePath, withoutBasePath } from './base-path.ts';
import { addCaching } from './caching.ts';
import type { Context, Server } from './context.ts';
import { formatValidationError, sendError } from './errors.ts';
import { addEtags } from './etag.ts';
import { loreRoutes } from './lore/routes.ts';
import { escapeStrayPercents, redirectShortLinks } from './lore/short-links.ts';
import { mailmanRoutes } from './mailman-routes.ts';
import { redirectOldLinks } from './old-links.ts';
import { operationRoutes } from './operations.ts';
import { bundlePageRoutes } from './pages/bundle-routes.ts';
import { pageRoutes } from './pages/routes.ts';
import { guideCrawlers } from './robots.ts';
import { buildSerializerLazily } from './serializers.ts';
import fastify, { LogController } from 'fastify';
import { gitRoutes } from './git-routes.ts';
import { inboxRoutes } from './inbox-routes.ts';
import { asSite } from './site-identity.ts';

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
};
const MAX_PATH_SEGMENT_LENGTH = 2000;
const MAX_BODY_BYTES = 64 * 1024;
const RATE_LIMIT_WINDOW_MS = 60_000;

type Routes = (server: Server, context: Context) => Promise<void>;
const pluginRoutes: Routes[] = [];

export function addRoutes(routes: Routes): void {
  pluginRoutes.push(routes);
}

export async function createServer(context: Context): Promise<Server> {
  const { settings } = context;
  const basePath = basePathOf(settings);
  const site = { ...settings, sendsMail: !!settings.smtp };
  const onSite = (run: () => unknown) => underBasePath(basePath, () => asSite(site, run));
  const server = fastify({
    rewriteUrl: ({ url = '/' }) => escapeStrayPercents(withoutBasePath(basePath, url)),
    loggerInstance: context.log,
    logController: new LogController({ disableRequestLogging: true }),
    trustProxy: settings.trustedProxies.length > 0 && settings.trustedProxies,
    // The longest query fits even when every byte is percent-encoded, so a client gets the query limit's error.
    http: { maxHeaderSize: 4 * MAX_QUERY_BYTES },
    routerOptions: { maxParamLength: MAX_PATH_SEGMENT_LENGTH },
    bodyLimit: MAX_BODY_BYTES,
    // A misspelt field of a body must be refused, and not dropped.
    ajv: { customOptions: { removeAdditional: false } },
    schemaController: { compilersFactory: { buildSerializer: buildSerializerLazily } },
    schemaErrorFormatter: formatValidationError,
    forceCloseConnections: true,
    frameworkErrors: (error, request, reply) =>
      onSite(() => sendError(error, request, reply.headers(SECURITY_HEADERS))),
  }).withTypeProvider<TypeBoxTypeProvider>();

  server.addHook('onRequest', (_request, _reply, next) => onSite(next));
  server.addHook('onRequest', async (_, reply) => void reply.headers(SECURITY_HEADERS));
  guardRoutes(server, context);
  addBudgets(server, settings);
  server.setErrorHandler(sendError);
  server.setNotFoundHandler((request, reply) =>
    sendError(new NotFound('there is nothing at this address'), request, reply),
  );
  await addEtags(server, context);
  addCaching(server);
  if (settings.rateLimit > 0) {
    await server.register(rateLimit, {
      max: settings.rateLimit,
      timeWindow: RATE_LIMIT_WINDOW_MS,
      keyGenerator: clientOf,
      allowList: isLoopback,
    });
  }

  guideCrawlers(server);
  await apiRoutes(server, context);
  operationRoutes(server, context);
  await server.register(async (scope: Server) => mailmanRoutes(scope, context));
  pageRoutes(server, context);
  bundlePageRoutes(server, context);
  inboxRoutes(server, context);
  for (const addTo of pluginRoutes) await addTo(server, context);
  await server.register(async (scope: Server) => gitRoutes(scope, context));
  redirectShortLinks(server, context);
  redirectOldLinks(server, context);
  await server.register(async (scope: Server) => loreRoutes(scope, context));
  return server;
}
