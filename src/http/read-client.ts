// The main thread's side of the reads in reads.ts.
import type { FastifyReply } from 'fastify';
import { decodeCursor } from '../archive/search/cursor.ts';
import { parseQuery } from '../query/parse.ts';
import { parseRankedQuery } from '../query/ranked-query.ts';
import { admit, tryToAdmit } from './admission.ts';
import { currentBasePath } from './base-path.ts';
import { HttpError } from './errors.ts';
import { budgetOf } from './read-costs.ts';
import type { ReadName, ReadOptions, ReadRequest, ReadResult, ReadValue } from './reads.ts';
import { currentSite } from './site-identity.ts';

export interface Reads {
  /** With `reply`, the read is cancelled when the client goes away, and a page knows who is signed in. */
  <N extends ReadName>(name: N, options: ReadOptions<N>, reply?: FastifyReply): Promise<ReadValue<N>>;
  /**
   * Gives the body for a route to return, already encoded, since encoding a large one would hold up the main thread.
   * It is typed as the value that it encodes, so that the compiler checks it against the route's schema.
   */
  json<N extends ReadName>(name: N, options: ReadOptions<N>, reply: FastifyReply): Promise<ReadValue<N>>;
}

/** Whom a read is for. */
export interface Reader {
  isKnown: boolean;
  /** Takes the time for which the read held a process. */
  charge: (milliseconds: number) => void;
}

type Runner = (request: ReadRequest, signal: AbortSignal, reader: Reader) => Promise<ReadResult>;

const READ_TIMEOUT_MS = 20_000;
const RANKED_READS: ReadName[] = ['discussions', 'discussionsPage'];

/** A read that should be quick has found that it needs git. Only a series page is of use without. */
function decideGitWork({ name }: ReadRequest, reply: FastifyReply): 'do' | 'skip' {
  if (name !== 'seriesPage') admit(reply, 'analyses');
  else if (tryToAdmit(reply, 'bases')) {
    if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-store');
    return 'skip';
  }
  return 'do';
}

/** Gives routes their `reads` function, which passes each request to `run` under a time limit. */
export function readsThrough(run: Runner, timeoutMs = READ_TIMEOUT_MS): Reads {
  async function read(request: ReadRequest, reply: FastifyReply | undefined): Promise<unknown> {
    const { q, cursor } = request.options as { q?: string; cursor?: string };
    // A bad query or cursor is refused here, so that it does not wait for a free process.
    if (q) (RANKED_READS.includes(request.name) ? parseRankedQuery : parseQuery)(q, Date.now());
    if (cursor && q !== undefined) decodeCursor(cursor);
    const budget = budgetOf(request);
    if (budget && reply) admit(reply, budget);

    const cancelling = new AbortController();
    const cancel = (reason: string) => cancelling.abort(new HttpError(503, reason));
    const onGone = () => cancel('the client closed the connection');
    const timer = setTimeout(
      () => cancel(`the request took over ${timeoutMs / 1000} seconds; ask for less or try again`),
      timeoutMs,
    );
    // The request's own signal will not do, since it also fires once the body of a POST has been read.
    reply?.raw.once('close', onGone);
    if (reply?.raw.destroyed) onGone();
    try {
      const reader: Reader = {
        isKnown: reply?.request.isKnown ?? false,
        charge: (milliseconds) => reply?.request.ticket?.charge(milliseconds),
      };
      const attempt = (gitWork: ReadRequest['gitWork']) =>
        run(
          { ...request, basePath: currentBasePath(), site: currentSite(), gitWork },
          cancelling.signal,
          reader,
        );
      let result = await attempt(reply && !budget ? 'ask' : undefined);
      if (reply && 'needsGitWork' in result) result = await attempt(decideGitWork(request, reply));
      if ('statusCode' in result) throw new HttpError(result.statusCode, result.message);
      return (result as { value: unknown }).value;
    } finally {
      clearTimeout(timer);
      reply?.raw.off('close', onGone);
    }
  }

  const value = (name: ReadName, options: object, reply?: FastifyReply) =>
    read({ name, options, viewer: reply?.request.viewer ?? undefined } as ReadRequest, reply);
  const json = async (name: ReadName, options: object, reply: FastifyReply) => {
    const body = await read({ name, options, asJson: true } as ReadRequest, reply);
    reply.type('application/json; charset=utf-8');
    return body;
  };
  return Object.assign(value, { json }) as Reads;
}
