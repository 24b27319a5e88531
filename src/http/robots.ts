// Tells crawlers which pages are worth their visit: the lists, mails, threads and series.
import { pathTo } from './base-path.ts';
import type { Server } from './context.ts';
import { sendText } from './downloads.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** A search engine may index the route's pages, unless they have a query string. */
    isIndexed?: boolean;
  }
}

/** The pages of all series are the way to older mail. */
const ALL_SERIES = /\/\?view=all(?:&cursor=[^&]*)?$/;
/** These are endless or costly, or repeat a page. The longest rule that matches holds. */
const RULES = {
  Disallow: [
    '/*?',
    '/api/',
    '/_/',
    '/*/_/',
    '/*/*/t/$',
    '/*/*/raw$',
    '/*/*/reply.txt$',
    '/*/*/similar/',
    '/*/*/repair/',
    '/*/*/files/',
    '/*/mbox/',
    '/*.mbox$',
    '/*.mbox.gz$',
    '/*/t.atom$',
  ],
  Allow: ['/*/?view=all$', '/*/?view=all&cursor='],
};

export function guideCrawlers(server: Server): void {
  server.addHook('onRequest', ({ url, routeOptions }, reply, next) => {
    const isPage = routeOptions.config.isIndexed;
    if (!isPage || url.includes('?'))
      reply.header('x-robots-tag', isPage && ALL_SERIES.test(url) ? 'noindex' : 'noindex, nofollow');
    next();
  });
  server.get('/robots.txt', { schema: { hide: true }, config: { shared: 'lasting' } }, (_, reply) => {
    const rules = Object.entries(RULES).flatMap(([word, paths]) =>
      paths.map((path) => `${word}: ${pathTo(path)}\n`),
    );
    return sendText(reply, `User-agent: *\n${rules.join('')}`);
  });
}
