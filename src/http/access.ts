import cookie from '@fastify/cookie';
import csrfProtection from '@fastify/csrf-protection';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { resumeSession } from '../archive/access/sessions.ts';
import { authenticate, hasScope, type Token } from '../archive/access/tokens.ts';
import type { TokenScope } from '../store/durable-schema.ts';
import type { Context, Server } from './context.ts';
import { HttpError, NotSignedIn } from './errors.ts';
import { attachViewer, SESSION_COOKIE } from './session.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The scope that a token needs. A GET route defaults to `read`, which only a private archive enforces. */
    scope?: TokenScope | 'none';
    /** The route takes a session, and no token. No other route that writes takes a session. */
    needsSession?: boolean;
    /** The route's clients also write with Basic. */
    writesWithBasic?: boolean;
    /** The route's clients expect status 403 with these words, where others get 401. */
    refusals?: { noToken: string; badToken: string };
    /** The route answers a change with the whole item, so that an empty change is a way to read it. */
    showsWhatItChanges?: boolean;
    /** The route reads, and needs a valid token even in a public archive. There, any scope will do. */
    needsToken?: boolean;
  }
  interface FastifyRequest {
    /** The token that authorised the request, itself or through a session. */
    actor: Token;
    /** It has a session or a valid token, even if its route needs none. It then goes first, and has no budget. */
    isKnown: boolean;
  }
  interface FastifyInstance {
    routeTable: { method: string; url: string; scope: TokenScope | 'none' }[];
  }
}

/**
 * b4 and feed readers use Basic. A browser sends it automatically, so it writes only where a route says so,
 * and only for a client that is no browser. Some clients say "Token" for "Bearer".
 */
function tokenOf({ headers, routeOptions }: FastifyRequest, scope: TokenScope): string | undefined {
  const [, scheme = '', value = ''] = /^(\w+) +(\S+)$/.exec(headers.authorization ?? '') ?? [];
  if (['bearer', 'token'].includes(scheme.toLowerCase())) return value;
  // A browser sends Origin with every request that could write.
  const takesBasic =
    scope === 'read' || (routeOptions.config.writesWithBasic && headers.origin === undefined);
  if (scheme.toLowerCase() !== 'basic' || !takesBasic) return undefined;
  const [user, password] = Buffer.from(value, 'base64').toString().split(':');
  return password || user;
}

async function requireToken(
  request: FastifyRequest,
  reply: FastifyReply,
  { store, settings }: Context,
  scope: TokenScope,
): Promise<Token> {
  const secret = tokenOf(request, scope);
  const token = secret === undefined ? undefined : await authenticate(store.read, secret);
  if (token) return token;
  // A private archive still asks for a login, so that a browser or a client that waits to be asked can read it.
  const { refusals } = request.routeOptions.config;
  if (refusals && !(settings.isPrivate && scope === 'read'))
    throw new HttpError(403, secret === undefined ? refusals.noToken : refusals.badToken);
  reply.header('www-authenticate', `${scope === 'read' ? 'Basic' : 'Bearer'} realm="patchtrail"`);
  const requirement = `a token with the scope "${scope}", as "Authorization: Bearer TOKEN"${scope === 'read' ? ' or as the password' : ''}`;
  throw new HttpError(
    401,
    secret === undefined ? `this request needs ${requirement}` : 'the token is unknown or revoked',
  );
}

/** Returns the token behind the request's session. The answer is then personal, and must not be cached. */
async function resume(request: FastifyRequest, reply: FastifyReply, context: Context) {
  const isApi = request.url.startsWith('/api/');
  if (request.url.startsWith('/static/') || (isApi && !context.settings.isPrivate)) return undefined;
  reply.header('vary', 'cookie');
  const secret = request.cookies[SESSION_COOKIE];
  const token = secret ? await resumeSession(context.store.read, secret) : undefined;
  if (token) reply.header('cache-control', 'private, no-store');
  if (token && !isApi) await attachViewer(request, reply, context, token);
  return token;
}

async function authorise(request: FastifyRequest, reply: FastifyReply, context: Context): Promise<void> {
  const { scope = 'read', needsSession, needsToken, showsWhatItChanges } = request.routeOptions.config;
  const isOpen = scope === 'none' || (scope === 'read' && !context.settings.isPrivate);
  if (!isOpen || needsToken) reply.header('cache-control', 'private, no-cache');
  const session = await resume(request, reply, context);
  if (needsSession && !session) throw new NotSignedIn();
  if (isOpen && needsToken) request.actor = await requireToken(request, reply, context, 'read');
  if (isOpen) {
    const secret = tokenOf(request, 'read');
    // The health checks must answer without the database, and a route with a secret of its own checks that itself.
    const isValid = secret && scope === 'read' && (await authenticate(context.store.read, secret));
    request.isKnown = !!(session ?? isValid);
    return;
  }

  const takesSession = needsSession || (scope === 'read' && session && hasScope(session, scope));
  const token = (takesSession && session) || (await requireToken(request, reply, context, scope));
  const alsoReads = showsWhatItChanges && scope === 'state' && context.settings.isPrivate;
  for (const needed of alsoReads ? ([scope, 'read'] as const) : [scope])
    if (!hasScope(token, needed)) throw new HttpError(403, `the token lacks the scope "${needed}"`);
  // A webhook belongs to no list, and can send out the mail of any.
  if (scope === 'admin' && token.lists)
    throw new HttpError(
      403,
      `this route needs a token for all lists, but this one is limited to ${token.lists.join(', ')}`,
    );
  request.actor = token;
  request.isKnown = true;
}

/** The user who asks, for a route that anyone may read and that shows a user more. A wrong token is refused. */
export async function readerOf(reply: FastifyReply, context: Context): Promise<string | undefined> {
  const { request } = reply;
  if (tokenOf(request, 'read') === undefined)
    return (request.actor as Token | undefined)?.name ?? request.viewer?.name;
  if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'private, no-cache');
  return (await requireToken(request, reply, context, 'read')).name;
}

/** Checks the token or session on every route that is added after this call. */
export function guardRoutes(server: Server, context: Context): void {
  void server.register(cookie);
  // With the session's secret as its own, a form's CSRF token is good for that session alone.
  void server.register(csrfProtection, { cookieKey: SESSION_COOKIE, logLevel: 'debug' });
  server.decorateRequest('actor');
  server.decorateRequest('isKnown', false);
  server.decorateRequest('viewer', null);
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
