import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest, FastifySchemaValidationError } from 'fastify';
import { BadInput, NotFound, Outage, Unprocessable } from '../archive/errors.ts';
import { Conflict, Forbidden } from '../archive/tracking/refusals.ts';
import { QueryError } from '../query/tree.ts';
import { pathTo } from './base-path.ts';
import { errorPage } from './pages/error-page.tsx';
import { sendPage } from './pages/send.ts';
import { signInLink } from './pages/triage/viewer.ts';

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

export class NotSignedIn extends HttpError {
  constructor() {
    super(403, 'you are not signed in, or your session has ended');
  }
}

const MESSAGE_BY_STATUS: Record<number, string | undefined> = {
  415: 'the body must be JSON, sent with "Content-Type: application/json"',
  500: 'the server failed; its log has the cause',
};

const TYPE_NAMES: Record<string, string | undefined> = {
  string: 'given once',
  integer: 'a whole number',
};

export function statusOf(error: Error): number {
  if (error instanceof NotFound) return 404;
  if (error instanceof QueryError || error instanceof BadInput) return 400;
  if (error instanceof Forbidden) return 403;
  if (error instanceof Conflict) return 409;
  if (error instanceof Unprocessable) return 422;
  if (error instanceof Outage) return 503;
  return 'statusCode' in error && typeof error.statusCode === 'number' ? error.statusCode : 500;
}

/** The message for the client. A server error may name hosts and folders, so only the log gets its text. */
export function publicMessage(error: Error): string {
  if (error instanceof Outage) return 'the database is not available; try again';
  if ('code' in error && String(error.code).startsWith('FST_CSRF_'))
    return "the form's CSRF token is missing or belongs to another session; this site needs its cookie";
  return MESSAGE_BY_STATUS[statusOf(error)] ?? error.message;
}

/** Adds the allowed values or the unknown field, which the validator's message leaves out. */
export function formatValidationError([problem]: FastifySchemaValidationError[], part: string): Error {
  const detail = problem?.params.allowedValues ?? problem?.params.additionalProperty;
  const suffix = detail === undefined ? '' : `: ${[detail].flat().map(String).join(', ')}`;
  return new Error(`${part}${problem?.instancePath} ${problem?.message}${suffix}`);
}

function describeExpected({ keyword, params }: FastifySchemaValidationError): string | undefined {
  if (keyword === 'enum') return `one of ${[params.allowedValues].flat().join(', ')}`;
  if (keyword === 'minimum') return `at least ${String(params.limit)}`;
  if (keyword === 'maximum') return `at most ${String(params.limit)}`;
  return keyword === 'type' ? TYPE_NAMES[String(params.type)] : undefined;
}

/** Tells a reader which parameter of the address was refused. The validator itself does not have the value that came. */
function describeRefusedParameter(error: Error, request: FastifyRequest): string | undefined {
  const { validation: [problem] = [], validationContext: part } = error as Partial<FastifyError>;
  if (!problem || (part !== 'querystring' && part !== 'params')) return undefined;
  const name = problem.instancePath.slice(1);
  const value = ((part === 'params' ? request.params : request.query) as Record<string, unknown>)[name];
  const expected = describeExpected(problem);
  return expected && `expected the parameter "${name}" to be ${expected}, got ${JSON.stringify(value)}`;
}

/** Whether a browser is opening a page. Over plain HTTP, browsers send only the second header. */
function isNavigation({ method, headers }: FastifyRequest): boolean {
  return (
    method === 'GET' && (headers['sec-fetch-mode'] === 'navigate' || 'upgrade-insecure-requests' in headers)
  );
}

/** A browser would answer the challenge with its own password prompt, which hides the way to sign in. */
function askToSignIn({ url, viewer }: FastifyRequest, reply: FastifyReply): void {
  reply.removeHeader('www-authenticate');
  if (!viewer) return void reply.redirect(signInLink(pathTo(url)));
  sendPage(reply.code(403), errorPage(403, 'this archive is private, and your token lacks the scope "read"'));
}

/** Answers with JSON under /api/, and with an error page elsewhere. */
export function sendError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
  const status = statusOf(error);
  if ((status === 401 || error instanceof NotSignedIn) && isNavigation(request))
    return askToSignIn(request, reply);
  if (status === 500) request.log.error({ err: error }, 'a request failed');
  if (error instanceof Outage) request.log.error({ reason: error.message }, 'a request failed');
  const message = publicMessage(error);
  reply.code(status).removeHeader('content-disposition');
  if (!request.url.startsWith('/api/'))
    return void sendPage(reply, errorPage(status, describeRefusedParameter(error, request) ?? message));
  const code =
    error instanceof QueryError
      ? 'bad_query'
      : (STATUS_CODES[status] ?? 'error').toLowerCase().replaceAll(' ', '_');
  const position = error instanceof QueryError ? error.position : undefined;
  void reply.type('application/json').send({ error: { status, code, message, position } });
}
