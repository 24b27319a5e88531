import etag from '@fastify/etag';
import type { Server } from './context.ts';

const withoutWeakMark = (tag: string) => tag.trim().replace(/^W\//, '');

/** Adds ETags, and answers 304 to a client that has the body. The plugin would do that to errors and writes too. */
export async function addEtags(server: Server): Promise<void> {
  await server.register(etag, { weak: true, replyWith304: false });
  server.addHook('onSend', ({ method, headers }, reply, payload, done) => {
    const known = headers['if-none-match']?.split(',').map(withoutWeakMark);
    const current = reply.getHeader('etag');
    const isUnchanged = typeof current === 'string' && known?.includes(withoutWeakMark(current));
    if (!isUnchanged || reply.statusCode !== 200 || !['GET', 'HEAD'].includes(method))
      return done(null, payload);
    reply.code(304);
    done(null, '');
  });
}
