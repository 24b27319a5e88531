// The cookies of a signed-in browser, and what its pages need to know.
import type { CookieSerializeOptions } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SESSION_MS, type Session } from '../archive/access/sessions.ts';
import { hasScope, listTokens } from '../archive/access/tokens.ts';
import { findBundle } from '../archive/bundles/read.ts';
import { readContributor } from '../archive/contributors/watches.ts';
import { actorName } from '../archive/phrases/actor.ts';
import { lastActionId, readOwnAction } from '../archive/tracking/history.ts';
import type { TokenScope } from '../store/durable-schema.ts';
import { currentBasePath, pathTo } from './base-path.ts';
import type { Context } from './context.ts';
import type { Viewer } from './pages/triage/viewer.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** Who is signed in. */
    viewer: Viewer | null;
  }
}

export const SESSION_COOKIE = 'patchtrail_session';
/** Carries an action's number from a form to the page after it, which reports the action once. */
export const DONE_COOKIE = 'patchtrail_done';
/** Does the same for a bundle's id and the number of patches that were added to it, as `ID-COUNT`. */
export const BUNDLED_COOKIE = 'patchtrail_bundled';

export function cookieOptions(request: FastifyRequest, { settings }: Context): CookieSerializeOptions {
  const secure = request.protocol === 'https' || (settings.publicUrl?.startsWith('https:') ?? false);
  // With `strict`, a link in a mail would open its page signed out.
  return { path: currentBasePath() || '/', httpOnly: true, sameSite: 'lax', secure };
}

export function setSessionCookie(reply: FastifyReply, context: Context, secret: string): FastifyReply {
  const options = { ...cookieOptions(reply.request, context), maxAge: SESSION_MS / 1000 };
  return reply.setCookie(SESSION_COOKIE, secret, options);
}

async function takeBundled(
  reply: FastifyReply,
  context: Context,
  reader: string,
): Promise<Viewer['bundled']> {
  const [, id, added] = /^(\d{1,15})-(\d{1,6})$/.exec(reply.request.cookies[BUNDLED_COOKIE] ?? '') ?? [];
  if (!id) return null;
  reply.clearCookie(BUNDLED_COOKIE, cookieOptions(reply.request, context));
  const row = await findBundle(context.store.read, { id: Number(id) }, reader);
  return row?.owner === reader ? { id: row.id, list: row.list, name: row.name, added: Number(added) } : null;
}

export async function attachViewer(
  request: FastifyRequest,
  reply: FastifyReply,
  context: Context,
  { token, address }: Session,
): Promise<void> {
  const db = context.store.read;
  const done = Number(/^\d{1,15}$/.exec(request.cookies[DONE_COOKIE] ?? '')?.[0] ?? 0);
  if (done) reply.clearCookie(DONE_COOKIE, cookieOptions(request, context));
  // Only a signed-in page has a script, and may run one.
  reply.header(
    'content-security-policy',
    `${String(reply.getHeader('content-security-policy'))}; script-src 'self'`,
  );
  const users = (await listTokens(db)).filter((each) => !each.revoked && hasScope(each, 'state'));
  const asAuthor = actorName(address ?? '', 'author');
  const may = (scope: TokenScope) => !!token && hasScope(token, scope);
  request.viewer = {
    name: token?.name ?? asAuthor,
    email: token?.email ?? address,
    lists: token ? token.lists : [],
    hasToken: !!token,
    contributor: address ? await readContributor(db, address) : null,
    canTriage: may('state'),
    canModerate: may('moderate'),
    isAdmin: may('admin'),
    csrfToken: reply.generateCsrf(),
    path: pathTo(request.method === 'GET' ? request.url : '/'),
    lastAction: await lastActionId(db),
    users: token ? users.map(({ name, lists }) => ({ name, lists })) : [],
    done: done ? await readOwnAction(db, done, [token?.name ?? asAuthor, asAuthor]) : null,
    bundled: token ? await takeBundled(reply, context, token.name) : null,
  };
}
