import rateLimit from '@fastify/rate-limit';
import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { endSession, SESSION_MS, startSession } from '../../../archive/access/sessions.ts';
import { readTitles } from '../../../archive/read/titles.ts';
import { readActionsBy } from '../../../archive/tracking/history.ts';
import { pathTo } from '../../base-path.ts';
import type { Context, Server } from '../../context.ts';
import { cookieOptions, SESSION_COOKIE } from '../../session.ts';
import { sendPage } from '../send.ts';
import { accountPage, signInPage } from './account-pages.tsx';
import { commonFields, toLocalPath } from './form-guard.ts';
import { PATHS } from './viewer.ts';

/** Enough for slips of the hand. Unlike the general rate limit, this holds on loopback, where a proxy may be. */
const FAILED_SIGN_INS = { max: 5, timeWindow: 60_000, allowList: [] };
const RECENT_ACTIONS = 20;

export async function signInRoutes(server: Server, context: Context): Promise<void> {
  const { store } = context;
  const { isPrivate } = context.settings;
  const config = { scope: 'none' } as const;
  await server.register(rateLimit, { global: false });
  const countAttempt = server.createRateLimit(FAILED_SIGN_INS);

  /** Until someone signs in, the session's cookie holds only a secret for this form's CSRF token. */
  function sendForm(reply: FastifyReply, back: string | undefined, problem?: string) {
    const csrfToken = reply.generateCsrf(cookieOptions(reply.request, context));
    const path = toLocalPath(back);
    // The other paths below /_/ take forms, and are no pages to return to.
    const isPage = !path.startsWith(pathTo('/_/')) || path.split('?')[0] === pathTo(PATHS.moderation);
    const page = signInPage({
      csrfToken,
      back: isPage ? path : pathTo('/'),
      isPrivate,
      problem,
    });
    return sendPage(reply.header('cache-control', 'private, no-store'), page);
  }

  const querystring = Type.Object({ back: commonFields.back });
  server.get(PATHS.signIn, { config, schema: { querystring } }, ({ query, headers }, reply) =>
    sendForm(reply, query.back ?? headers.referer),
  );

  const body = Type.Object({ ...commonFields, token: Type.String() });
  server.post(PATHS.signIn, { config, schema: { body } }, async (request, reply) => {
    const { token, back } = request.body;
    // An attempt is counted before it is tried, or many at once would all get through.
    const attempts = await countAttempt(request);
    if (!attempts.isAllowed && attempts.isExceeded) {
      reply.code(429).header('retry-after', attempts.ttlInSeconds);
      return sendForm(
        reply,
        back,
        `Too many attempts have failed. Try again in ${attempts.ttlInSeconds} seconds.`,
      );
    }
    const secret = await startSession(store, token.trim(), request.cookies[SESSION_COOKIE]);
    if (!secret) return sendForm(reply.code(403), back, 'This token is unknown or revoked.');
    await countAttempt(request, { refund: true });
    return reply
      .setCookie(SESSION_COOKIE, secret, { ...cookieOptions(request, context), maxAge: SESSION_MS / 1000 })
      .redirect(toLocalPath(back), 303);
  });

  server.post(PATHS.signOut, { config }, async (request, reply) => {
    await endSession(store, request.cookies[SESSION_COOKIE] ?? '');
    return reply
      .clearCookie(SESSION_COOKIE, cookieOptions(request, context))
      .redirect(pathTo(isPrivate ? PATHS.signIn : '/'), 303);
  });

  server.get(PATHS.account, { config }, async ({ viewer }, reply) => {
    if (!viewer) return reply.redirect(pathTo(PATHS.signIn));
    const recent = await readActionsBy(store.read, viewer.name, RECENT_ACTIONS);
    return sendPage(reply, accountPage(viewer, recent, await readTitles(store.read, recent)));
  });
}
