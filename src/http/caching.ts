// The headers by which a proxy caches, and compression.
import { gzip, gzipSync } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import type { Server } from './context.ts';
import { SESSION_COOKIE } from './session.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /**
     * Everyone who is not signed in gets the same answer, which follows from the address and the archive's database, and
     * for `timed` from the clock too. A proxy may then keep it, and a 304 costs no work.
     */
    shared?: 'lasting' | 'timed';
  }
}

/** A browser always asks again. A proxy may show mail that was hidden for this minute. */
const SHARED = 'public, max-age=0, s-maxage=60';
const UNSHARED = 'private, no-cache';
const DEFAULT_RETRY_SECONDS = 10;
const TEXT_TYPE = /^(?:text\/|application\/(?:json|atom\+xml)|image\/svg)/;
/** Less fits one packet anyway, and more would hold up the main thread. */
const GZIP_BYTES = { least: 1400, mostAtOnce: 256 * 1024 };
/** The next levels save a tenth of the bytes, for up to three times the work. */
const GZIP = { level: 1 };

function mayBeShared(reply: FastifyReply): boolean {
  const { routeOptions, headers, cookies } = reply.request;
  const isPersonal = headers.authorization || cookies?.[SESSION_COOKIE] || reply.hasHeader('set-cookie');
  return !!routeOptions.config.shared && !isPersonal && [200, 304].includes(reply.statusCode);
}

function acceptsGzip(header = ''): boolean {
  const offer = /(?:^|,)\s*gzip\s*(?:;\s*q=([\d.]+)\s*)?(?:,|$)/i.exec(header);
  return !!offer && Number(offer[1] ?? 1) > 0;
}

/** Call this after `addEtags`, so that a tag is that of the plain body. */
export function addCaching(server: Server): void {
  server.addHook('onSend', (request, reply, payload, done) => {
    // `guardRoutes` has set it for a private archive, a session, and a route that needs a token.
    if (!reply.hasHeader('cache-control'))
      reply.header('cache-control', mayBeShared(reply) ? SHARED : UNSHARED);
    if (reply.statusCode === 503 && !reply.hasHeader('retry-after'))
      reply.header('retry-after', DEFAULT_RETRY_SECONDS);

    const body = typeof payload === 'string' || Buffer.isBuffer(payload) ? payload : undefined;
    // nginx buffers in order to cache, but must pass a stream on as it comes.
    if (payload && !body) return (reply.header('x-accel-buffering', 'no'), done(null, payload));
    // The size of a compressed answer would tell a watcher about the secrets in it.
    const isText = TEXT_TYPE.test(String(reply.getHeader('content-type')));
    if (
      request.isKnown ||
      request.viewer ||
      reply.hasHeader('content-encoding') ||
      !(isText || reply.statusCode === 304)
    )
      return done(null, payload);
    reply.header('vary', [reply.getHeader('vary') ?? [], 'accept-encoding'].flat().join(', '));
    const isWorthIt = body && body.length >= GZIP_BYTES.least && reply.statusCode === 200;
    if (!isWorthIt || !acceptsGzip(request.headers['accept-encoding'])) return done(null, payload);
    reply.header('content-encoding', 'gzip').removeHeader('content-length');
    if (body.length <= GZIP_BYTES.mostAtOnce) return done(null, gzipSync(body, GZIP));
    gzip(body, GZIP, (error, zipped) => (error ? done(error) : done(null, zipped)));
  });
}
