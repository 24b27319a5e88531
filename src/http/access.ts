import type { FastifyReply, FastifyRequest } from 'fastify';
import { authenticate } from '../archive/admin/tokens.ts';
import type { TokenScope } from '../store/durable-schema.ts';
import type { Context, Server } from './context.ts';
import { HttpError } from './errors.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The scope that a token needs. A GET route defaults to `read`, which only a private archive enforces. */
    scope?: TokenScope | 'none';
  }
  interface FastifyRequest {
    /** The name of the token that authorised the request. */
    actor: string;
  }
  interface FastifyInstance {
    routeTable: { method: string; url: string; scope: TokenScope | 'none' }[];
  }
}

/** Browsers, b4 and feed readers use Basic. It may only read, because a browser sends it automatically. */
function tokenOf({ headers }: FastifyRequest, scope: TokenScope): string | undefined {
  const [, scheme = '', value = ''] = /^(\w+) +(\S+)$/.exec(headers.authorization ?? '') ?? [];
  if (scheme.toLowerCase() === 'bearer') return value;
  if (scheme.toLowerCase() !== 'basic' || scope !== 'read') return undefined;
  const [user, password] = Buffer.from(value, 'base64').toString().split(':');
  return password || user;
}

async function authorise(
  request: FastifyRequest,
  reply: FastifyReply,
  { store, settings }: Context,
): Promise<void> {
  const { scope = 'read' } = request.routeOptions.config;
  if (scope === 'none' || (scope === 'read' && !settings.isPrivate)) return;
  reply.header('cache-control', 'private, no-cache');
  const secret = tokenOf(request, scope);
  const token = secret === undefined ? undefined : await authenticate(store.read, secret);
  if (!token) {
    reply.header('www-authenticate', `${scope === 'read' ? 'Basic' : 'Bearer'} realm="patchtrail"`);
    const requirement = `a token with the scope "${scope}", as "Authorization: Bearer TOKEN"${scope === 'read' ? ' or as the password' : ''}`;
    throw new HttpError(
      401,
      secret === undefined ? `this request needs ${requirement}` : 'the token is unknown or revoked',
    );
  }
  if (!token.scopes.includes(scope) && !token.scopes.includes('admin'))
    throw new HttpError(403, `the token lacks the scope "${scope}"`);
  request.actor = token.name;
}

/** Checks the token on every route that is added after this call. */
export function guardRoutes(server: Server, context: Context): void {
  server.decorateRequest('actor', '');
  server.decorate('routeTable', []);
  server.addHook('onRoute', ({ method: methods, url, config }) => {
    for (const method of [methods].flat()) {
      const scope = config?.scope ?? (method === 'GET' || method === 'HEAD' ? 'read' : undefined);
      if (!scope) throw new Error(`${method} ${url} must declare a scope in its config`);
      server.routeTable.push({ method, url, scope });
    }
  });
  // This hook runs after the rate limit has counted the request, and before the body is read.
  server.addHook('preParsing', (request, reply) => authorise(request, reply, context));
}
