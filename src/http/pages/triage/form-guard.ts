import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import { BadInput } from '../../../archive/errors.ts';
import type { AnnotationTarget } from '../../../archive/tracking/targets.ts';
import { pathTo } from '../../base-path.ts';
import type { Context } from '../../context.ts';
import { HttpError } from '../../errors.ts';
import { originOf } from '../../origin.ts';

export const optionalField = Type.Optional(Type.String());
export const commonFields = { _csrf: optionalField, back: optionalField };
export const actionNumber = Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER });
export const messageIds = Type.Array(Type.String());
/** The mails and the whole series that a form is about. */
export const targetFields = { mail: Type.Optional(messageIds), series: Type.Optional(messageIds) };

/** This holds the Message-IDs of some thousand checked rows. */
const MAX_FORM_BYTES = 512 * 1024;
export const WRITE_OPTIONS = {
  config: { scope: 'state', needsSession: true },
  bodyLimit: MAX_FORM_BYTES,
} as const;

export function requireChecked<Value>(values: Value[] = []): Value[] {
  if (values.length === 0) throw new BadInput('no row is checked; go back, and check those to change');
  return values;
}

export function requireTargets({
  mail = [],
  series = [],
}: {
  mail?: string[];
  series?: string[];
}): AnnotationTarget[] {
  return requireChecked([
    ...mail.map((messageId) => ({ messageId, wholeSeries: false })),
    ...series.map((messageId) => ({ messageId, wholeSeries: true })),
  ]);
}

/** A browser says where a form came from. This also stops a site on a neighbouring host, which can set our cookies. */
export function requireSameOrigin(request: FastifyRequest, context: Context): void {
  const { headers, host, method } = request;
  const { origin, 'sec-fetch-site': site } = headers;
  const isOwn = site
    ? site === 'same-origin'
    : !origin || origin === originOf(request, context) || URL.parse(origin)?.host === host;
  if (method === 'POST' && !isOwn) throw new HttpError(403, 'the form was sent from another site');
}

/** Keeps only the path and query of where to go back to, so that no link can lead through us out of the archive. */
export function toLocalPath(back = '/'): string {
  const url = URL.parse(back, 'http://localhost');
  // Only these schemes give a path that starts with a slash and has no backslash.
  const path =
    url && ['http:', 'https:'].includes(url.protocol) ? url.pathname.replace(/^\/+/, '/') + url.search : '';
  return path.startsWith(pathTo('/')) ? path : pathTo('/');
}
