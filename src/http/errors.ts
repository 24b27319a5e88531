import { STATUS_CODES } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { NotFound } from '../archive/read-mail.ts';
import { Overloaded } from '../archive/reads.ts';
import { BadCursor } from '../archive/search.ts';
import { QueryError } from '../query/tree.ts';
import { errorPage } from './pages/error-page.tsx';
import { sendPage } from './pages/send.ts';

export function statusOf(error: Error): number {
  if (error instanceof NotFound) return 404;
  if (error instanceof QueryError || error instanceof BadCursor) return 400;
  if (error instanceof Overloaded) return 503;
  return 'statusCode' in error && typeof error.statusCode === 'number' ? error.statusCode : 500;
}

/** Programs get one shape of JSON, and people a page. */
export function sendError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
  const status = statusOf(error);
  if (status === 500) request.log.error({ err: error }, 'a request failed');
  const message = status === 500 ? 'the server failed; its log has the cause' : error.message;
  reply.code(status).removeHeader('content-disposition');
  if (!request.url.startsWith('/api/')) return void sendPage(reply, errorPage(status, message));
  const code =
    error instanceof QueryError
      ? 'bad_query'
      : (STATUS_CODES[status] ?? 'error').toLowerCase().replaceAll(' ', '_');
  const position = error instanceof QueryError ? error.position : undefined;
  void reply.type('application/json').send({ error: { status, code, message, position } });
}
