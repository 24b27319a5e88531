// Answers the addresses of pipermail and HyperKitty, for a site whose old name now leads here.
import { NotFound } from '../archive/errors.ts';
import { resolveOldLink } from '../archive/old-links/resolve.ts';
import { readOldLink } from '../query/old-link.ts';
import type { Context, Server } from './context.ts';
import { ALL_LISTS, linksOf } from './links.ts';
import { isList } from './list-scope.ts';
import { archiveUrlOf } from './origin.ts';

/** This is a hook, since the old addresses have any prefix, and must not hide the pages of a list named `archives`. */
export function redirectOldLinks(server: Server, context: Context): void {
  server.addHook('preHandler', async (request, reply) => {
    const link = ['GET', 'HEAD'].includes(request.method) && readOldLink(request.url.replace(/\?.*/s, ''));
    if (!link) return undefined;
    const { list } = request.params as { list?: string };
    if (!request.is404 && (list === undefined || (await isList(context, list.toLowerCase()))))
      return undefined;
    const target = await resolveOldLink(context.store.read, link, request.hostname);
    if (!target) throw new NotFound('the archive has nothing for this address of the old archive');
    const links = linksOf('list' in target ? target.list : ALL_LISTS, archiveUrlOf(request, context));
    // A browser would keep a permanent redirect, and so the Message-ID of a mail that is hidden later.
    if ('list' in target) return reply.redirect(target.q ? links.search({ q: target.q }) : links.root);
    return reply.redirect((target.isThread ? links.thread : links.mail)(target.messageId));
  });
}
