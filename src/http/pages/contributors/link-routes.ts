// Asking for a mailed link, opening one, and unsubscribing. None of these needs a session.
import type { FastifyReply, FastifyRequest } from 'fastify';
import Type from 'typebox';
import { inspectLink, openLink } from '../../../archive/commands/open-link.ts';
import { readCommandRecords } from '../../../archive/commands/records.ts';
import { askToSignIn } from '../../../archive/contributors/sign-in.ts';
import { Unprocessable } from '../../../archive/errors.ts';
import { MAILED_PATHS } from '../../../archive/notifications/mailed-urls.ts';
import { findSubscription, unsubscribe } from '../../../archive/notifications/unsubscribe.ts';
import { readTitles } from '../../../archive/read/titles.ts';
import { clientOf, isLoopback } from '../../admission.ts';
import { pathTo } from '../../base-path.ts';
import type { Context, Server } from '../../context.ts';
import { statusOf } from '../../errors.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { cookieOptions, SESSION_COOKIE, setSessionCookie } from '../../session.ts';
import { toSentence } from '../components.tsx';
import { sendPage } from '../send.ts';
import { commonFields, toLocalPath } from '../triage/form-guard.ts';
import { PATHS } from '../triage/viewer.ts';
import { linkPage, messagePage, refusedLinkPage, signInAskedPage, unsubscribePage } from './pages.tsx';

const config = { scope: 'none' } as const;
const key = Type.String({ default: '' });
const secretly = (reply: FastifyReply) => reply.header('cache-control', 'private, no-store');

export function requireMailServer({ settings }: Context): void {
  if (!settings.smtp) throw new Unprocessable('this archive sends no mail');
}

export function linkRoutes(server: Server, context: Context): void {
  const { store, dispatcher } = context;
  const { isPrivate } = context.settings;
  const openingOf = ({ cookies }: FastifyRequest, secret: string) => ({
    key: secret,
    session: cookies[SESSION_COOKIE] ?? '',
    isPrivate,
  });
  const refuse = (reply: FastifyReply) => (error: unknown) => {
    if (!(error instanceof Error) || statusOf(error) >= 500) throw error;
    return sendPage(reply.code(statusOf(error)), refusedLinkPage(toSentence(error.message)));
  };

  const AskBody = Type.Object({ ...commonFields, email: Type.String() });
  server.post(PATHS.askForLink, { config, schema: { body: AskBody } }, async (request, reply) => {
    requireMailServer(context);
    // Behind a proxy that the settings do not name, everyone would be one client.
    const client = isLoopback(request) ? undefined : clientOf(request);
    await askToSignIn(store, request.body.email, { back: toLocalPath(request.body.back), client });
    dispatcher.wake();
    return sendPage(reply, signInAskedPage());
  });

  async function show(reply: FastifyReply, secret: string) {
    const { request } = reply;
    const link = await inspectLink(store.read, openingOf(request, secret));
    const records = link.purpose === 'command' ? await readCommandRecords(store.read, link.subject) : [];
    const commands = records.filter(({ status }) => status === 'unconfirmed');
    const targets = isPrivate
      ? []
      : commands.flatMap(({ target }) => (target ? { messageIds: [target] } : []));
    const csrfToken = reply.generateCsrf(cookieOptions(request, context));
    const titles = await readTitles(store.read, targets);
    return sendPage(reply, linkPage({ link, key: secret, csrfToken, commands, titles }));
  }
  server.get(
    MAILED_PATHS.link,
    { config, schema: { querystring: Type.Object({ key }) } },
    ({ query }, reply) => show(secretly(reply), query.key).catch(refuse(reply)),
  );

  async function open(reply: FastifyReply, typed: string) {
    const { link, secret } = await openLink(store, openingOf(reply.request, typed));
    dispatcher.wake();
    if (link.purpose === 'command')
      return isPrivate
        ? sendPage(reply, messagePage('Confirmed', "Your reply's page says what became of the command."))
        : reply.redirect(linksOf(ALL_LISTS).mail(link.subject), 303);
    if (secret) setSessionCookie(reply, context, secret);
    const returns = link.purpose === 'sign-in' && !['', pathTo('/')].includes(link.subject);
    return reply.redirect(returns ? toLocalPath(link.subject) : pathTo(PATHS.account), 303);
  }
  server.post(
    MAILED_PATHS.link,
    { config, schema: { body: Type.Object({ ...commonFields, key }) } },
    ({ body }, reply) => open(reply, body.key).catch(refuse(reply)),
  );
}

/** Give this a scope of its own. A mail provider posts with no cookie, and in either encoding of forms (RFC 8058). */
export function unsubscribeRoutes(server: Server, { store }: Context): void {
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, _body, done) => done(null, undefined));
  const schema = { querystring: Type.Object({ key, resume: Type.Optional(Type.Boolean()) }) };

  server.get(MAILED_PATHS.unsubscribe, { config, schema }, async ({ query }, reply) =>
    sendPage(
      secretly(reply),
      unsubscribePage(await findSubscription(store.read, query.key), query.key, false),
    ),
  );
  server.post(MAILED_PATHS.unsubscribe, { config, schema }, async ({ query }, reply) => {
    const stopped = await unsubscribe(store, query.key, query.resume);
    const found = stopped && 'link' in stopped ? await findSubscription(store.read, query.key) : stopped;
    return sendPage(reply, unsubscribePage(found, query.key, true));
  });
}
