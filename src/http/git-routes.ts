// git's smart HTTP, for reading only. gitprotocol-http(5) describes it.
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import pLimit from 'p-limit';
import Type, { type Static, type TObject } from 'typebox';
import {
  askedBy,
  BadRequest,
  FetchRequest,
  GitError,
  toPacketLine,
  upload,
  type Upload,
} from '../archive/bases/upload.ts';
import { readEpoch, requireClonable } from '../archive/epochs/serve.ts';
import { REPOSITORY_NAMES } from '../archive/settle/series-ref.ts';
import type { BudgetName } from './budgets.ts';
import type { Context, Server } from './context.ts';
import { HttpError, publicMessage, statusOf } from './errors.ts';
import { askToRetry } from './inbox-routes.ts';
import { byList } from './list-scope.ts';

/** This holds the ids of some 20,000 commits. */
const MAX_REQUEST_BYTES = 1024 * 1024;
/** Packing a large project takes a processor and much memory, so few run at once and few wait. */
const UPLOADS = { AT_ONCE: 4, WAITING: 32, RETRY_SECONDS: 30 };
/** A client that stops reading would keep its place for good. git writes a sign of life every five seconds. */
const TIME_LIMITS_MS = { silence: 60_000, whole: 3_600_000 };
const READ_ONLY = 'this repository is read-only; send patches to the list';
const RESULT_TYPE = 'application/x-git-upload-pack-result';
const EPOCH_NAME = /^(0|[1-9]\d{0,3})(?:\.git)?$/;
const byEpoch = Type.Object({ ...byList.properties, epoch: Type.String() });

/** Finds the repository that a request's path names. */
type Opener = (reply: FastifyReply, asked: ReturnType<typeof askedBy>) => Promise<Upload>;

async function readRequest({ body, headers }: FastifyReply['request']): Promise<FetchRequest> {
  try {
    const sent = Buffer.isBuffer(body) ? body : Buffer.alloc(0);
    const isZipped = headers['content-encoding']?.endsWith('gzip');
    return new FetchRequest(
      isZipped ? await promisify(gunzip)(sent, { maxOutputLength: MAX_REQUEST_BYTES }) : sent,
    );
  } catch (error) {
    const unzipping = `expected gzip data of at most ${MAX_REQUEST_BYTES} bytes`;
    throw new HttpError(400, error instanceof BadRequest ? error.message : unzipping);
  }
}

/** git prints a refusal of its first request if it is plain text, and of a later one if it is an ERR packet. */
function sendRefusal(cause: Error, request: FastifyReply['request'], reply: FastifyReply): void {
  const error = askToRetry(cause, reply);
  const status = error instanceof GitError ? 503 : statusOf(error);
  if (status === 500 || error instanceof GitError) request.log.error({ err: error }, 'a git request failed');
  const message = error instanceof GitError ? 'the repository cannot be read here' : publicMessage(error);
  if (request.url.endsWith('/git-upload-pack') && error instanceof Refusal)
    return void reply.type(RESULT_TYPE).send(Buffer.from(toPacketLine(`ERR ${message}\n`), 'latin1'));
  void reply.code(status).type('text/plain; charset=utf-8').send(`${message}\n`);
}

/** A well-formed request for what is not served. */
class Refusal extends HttpError {}

export function gitRoutes(server: Server, { reads, store, settings }: Context): void {
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  server.setErrorHandler(sendRefusal);
  const inTurn = pLimit(UPLOADS.AT_ONCE);

  async function answer(reply: FastifyReply, open: Opener, request?: FetchRequest) {
    const version = /(?:^|:)version=2(?::|$)/.test(String(reply.request.headers['git-protocol'])) ? 2 : 0;
    const served = await open(reply, askedBy(request, version));
    if (inTurn.pendingCount >= UPLOADS.WAITING) {
      reply.header('retry-after', UPLOADS.RETRY_SECONDS);
      throw new HttpError(503, 'too many clients are fetching; try again');
    }
    const gone = new AbortController();
    reply.raw.once('close', () => gone.abort());
    if (reply.raw.destroyed) gone.abort();
    const signal = AbortSignal.any([gone.signal, AbortSignal.timeout(TIME_LIMITS_MS.whole)]);
    const send = async (chunks: AsyncIterable<Buffer>) => {
      const body = new PassThrough();
      reply.raw.setTimeout(TIME_LIMITS_MS.silence, () => reply.raw.destroy());
      if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-cache');
      void reply.type(request ? RESULT_TYPE : 'application/x-git-upload-pack-advertisement').send(body);
      // git has told the client why it failed, and the stream's end tells the rest.
      await pipeline(chunks, body, { end: false }).catch((error: unknown) =>
        reply.log.debug({ err: error }, 'a fetch failed'),
      );
      body.end();
    };
    await inTurn(() => upload(served, request, { version, signal }, send)).catch((error: unknown) => {
      if (!gone.signal.aborted) throw error;
    });
    return reply;
  }

  const querystring = Type.Object({ service: Type.Optional(Type.String()) });
  function serve(path: string, params: TObject, open: Opener, budget?: BudgetName): void {
    server.get(
      `${path}/info/refs`,
      { schema: { params, querystring }, config: { budget }, exposeHeadRoute: false },
      ({ query }, reply) => {
        if (query.service === 'git-upload-pack') return answer(reply, open);
        throw new HttpError(
          403,
          query.service ? READ_ONLY : 'expected a client of git\'s smart HTTP, such as "git fetch"',
        );
      },
    );
    const posting = {
      schema: { params },
      config: { scope: 'read', budget },
      bodyLimit: MAX_REQUEST_BYTES,
    } as const;
    server.post(`${path}/git-upload-pack`, posting, async (request, reply) =>
      answer(reply, open, await readRequest(request)).catch((error: unknown) => {
        const isRefused = error instanceof Error && statusOf(error) < 500;
        throw isRefused ? new Refusal(statusOf(error), error.message) : error;
      }),
    );
    server.post(`${path}/git-receive-pack`, posting, () => Promise.reject(new HttpError(403, READ_ONLY)));
  }

  for (const [format, name] of Object.entries(REPOSITORY_NAMES))
    serve(`/:list/_/${name}`, byList, async (reply, asked) => {
      const { list } = reply.request.params as Static<typeof byList>;
      return {
        ...(await reads('servedRefs', { list: list.toLowerCase(), format, ...asked }, reply)),
        refusal: 'is no commit of a linked branch, and not the last of a series',
      };
    });
  const openEpoch: Opener = async (reply) => {
    const { list, epoch } = reply.request.params as Static<typeof byEpoch>;
    const number = EPOCH_NAME.exec(epoch)?.[1];
    if (!number) throw new HttpError(404, 'expected the name of an epoch, such as 0.git');
    return readEpoch(store, await requireClonable(store, list, settings), Number(number));
  };
  // The refs of series take their budget through their read, but an epoch is served without a read.
  serve('/:list/git/:epoch', byEpoch, openEpoch, 'polling');
}
