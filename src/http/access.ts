import type { FastifyReply, FastifyRequest } from 'fastify';
import { authenticate } from '../archive/admin/tokens.ts';
import type { TokenScope } from '../store/durable-schema.ts';
import type { Context, Server } from './context.ts';
import { HttpError } from './errors.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** What a token must allow. A GET route that names none needs `read`, which only a private archive asks for. */
    scope?: TokenScope | 'none';
  }
  interface FastifyRequest {
    /** The name of the token that let the request in. */
    actor: string;
  }
  interface FastifyInstance {
    routeTable: { method: string; url: string; scope: TokenScope | 'none' }[];
  }
}

/** Basic is for browsers, b4 and feed readers. A browser sends it unasked, so it can only read. */
function tokenOf({ headers }: FastifyRequest, scope: TokenScope): string | undefined {
  const [, scheme = '', value = ''] = /^(\w+) +(\S+)$/.exec(headers.authorization ?? '') ?? [];
  if (scheme.toLowerCase() === 'bearer') return value;
  if (scheme.toLowerCase() !== 'basic' || scope !== 'read') return undefined;
  const [user, password] = Buffer.from(value, 'base64').toString().split(':');
  return password || user;
}

async function admit(
  request: FastifyRequest,
  reply: FastifyReply,
  { store, settings }: Context,
): Promise<void> {
  const { scope = 'read' } = request.routeOptions.config;
  if (scope === 'none' || (scope === 'read' && !settings.isPrivate)) return;
  reply.header('cache-control', 'private, no-cache');
  const given = tokenOf(request, scope);
  const token = given === undefined ? undefined : await authenticate(store.read, given);
  if (!token) {
    reply.header('www-authenticate', `${scope === 'read' ? 'Basic' : 'Bearer'} realm="patchtrail"`);
    const wanted = `a token with the scope "${scope}", as "Authorization: Bearer TOKEN"${scope === 'read' ? ' or as the password' : ''}`;
    throw new HttpError(
      401,
      given === undefined ? `this needs ${wanted}` : 'the token is unknown or revoked',
    );
  }
  if (!token.scopes.includes(scope) && !token.scopes.includes('admin'))
    throw new HttpError(403, `the token lacks the scope "${scope}"`);
  request.actor = token.name;
}

/** Guards every route that is added after this. */
export function guardRoutes(server: Server, context: Context): void {
  server.decorateRequest('actor', '');
  server.decorate('routeTable', []);
  server.addHook('onRoute', ({ method: methods, url, config }) => {
    for (const method of [methods].flat()) {
      const scope = config?.scope ?? (method === 'GET' || method === 'HEAD' ? 'read' : undefined);
      if (!scope) throw new Error(`${method} ${url} names no scope`);
      server.routeTable.push({ method, url, scope });
    }
  });
  // After the rate limit has counted the request, and before its body is read.
  server.addHook('preParsing', (request, reply) => admit(request, reply, context));
}
