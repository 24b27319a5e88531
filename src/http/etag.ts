// A tag is `W/"BODY"`, or `W/"EDITION.BODY"` on a shared route. The first part can be checked before any work.
// The second still saves the download after the archive has changed elsewhere, or when another process answers.
import { hash, randomUUID } from 'node:crypto';
import etag from '@fastify/etag';
import type { FastifyRequest } from 'fastify';
import { readEdition } from '../archive/read/edition.ts';
import type { Context, Server } from './context.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** Names all that the answer of a shared route follows from. */
    edition: string | null;
  }
}

/** For how long the passing of time alone leaves an answer as it is. */
const UNCHANGED_MS = { lasting: 86_400_000, timed: 60_000 };
const EDITION_LENGTH = 16;
const TAG = /^(?:W\/)?"(?:([\w-]+)\.)?([^"]+)"$/;

function parseTag(tag: string) {
  const [whole, edition, body] = TAG.exec(tag.trim()) ?? [];
  return { whole, edition, body };
}

const isRead = ({ method }: FastifyRequest) => method === 'GET' || method === 'HEAD';
const knownTags = ({ headers }: FastifyRequest) => headers['if-none-match']?.split(',').map(parseTag) ?? [];

/** Adds ETags, and answers 304 to a client that has the body. The plugin would do that to errors and writes too. */
export async function addEtags(server: Server, { store }: Context): Promise<void> {
  // A new release or setting takes a restart.
  const start = randomUUID();
  server.decorateRequest('edition', null);
  server.addHook('preHandler', async (request, reply) => {
    const { shared } = request.routeOptions.config;
    if (!shared || request.viewer || !isRead(request)) return undefined;
    // It is read before the answer's data, so that an answer is never older than its edition.
    const inputs = [await readEdition(store.read), start, Math.floor(Date.now() / UNCHANGED_MS[shared])];
    const address = [request.protocol, request.host, request.url];
    request.edition = hash('sha1', [...inputs, ...address].join(' '), 'base64url').slice(0, EDITION_LENGTH);
    const current = knownTags(request).find(({ edition }) => edition === request.edition);
    return current && reply.code(304).header('etag', current.whole).send();
  });

  await server.register(etag, { weak: true, replyWith304: false });
  server.addHook('onSend', (request, reply, payload, done) => {
    const { body } = parseTag(String(reply.getHeader('etag')));
    if (!body || reply.statusCode !== 200 || !isRead(request)) return done(null, payload);
    if (request.edition && reply.getHeader('cache-control') !== 'no-store')
      reply.header('etag', `W/"${request.edition}.${body}"`);
    if (!knownTags(request).some((known) => known.body === body)) return done(null, payload);
    reply.code(304);
    done(null, '');
  });
}
