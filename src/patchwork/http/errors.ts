import type { FastifyReply, FastifyRequest } from 'fastify';
import { publicMessage, statusOf } from '../../http/errors.ts';

/** Refuses fields of a body, or filters, each with its reason. */
export class FieldErrors extends Error {
  readonly statusCode = 400;
  constructor(readonly fields: Record<string, string | string[]>) {
    super(`these fields were refused: ${Object.keys(fields).join(', ')}`);
  }
}

export const fieldError = (field: string, reason: string) => new FieldErrors({ [field]: [reason] });

/** Answers in Patchwork's form. */
export function sendPatchworkError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
  const status = statusOf(error);
  if (status >= 500) request.log.error({ err: error }, 'a request failed');
  const detail = status === 415 ? 'the body must be JSON or a form' : publicMessage(error);
  void reply
    .code(status)
    .removeHeader('content-disposition')
    .type('application/json')
    .send(error instanceof FieldErrors ? error.fields : { detail });
}
