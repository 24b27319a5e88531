// What every route of Patchwork's API shares: its two spellings, its version and its addresses.
import type { FastifyContextConfig, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { NotFound } from '../../archive/errors.ts';
import type { Settings } from '../../settings/settings.ts';
import { archiveUrlOf } from '../../http/origin.ts';

/** Plain data, so that a read in another process can shape an answer. */
export interface ApiRoot {
  /** As in `https://example.org` or `https://example.org/archive`. */
  archiveUrl: string;
  /** The root of the API as the client addressed it, as in `https://example.org/api/1.2`. */
  api: string;
  version: number;
}

/** Each parameter's values, without the empty ones. */
export type Parameters = Record<string, string[] | undefined>;

export interface Call {
  root: ApiRoot;
  params: Record<string, string | undefined>;
  query: Parameters;
  request: FastifyRequest;
  reply: FastifyReply;
}

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** `path` has no slash at its end. `since` is the first version that has the route. */
export type AddRoute = (
  method: Method | Method[],
  path: string,
  config: FastifyContextConfig & { since?: number },
  answer: (call: Call) => unknown,
) => void;

const ACCESS: FastifyContextConfig = {
  writesWithBasic: true,
  refusals: { noToken: 'Authentication credentials were not provided.', badToken: 'Invalid token.' },
  showsWhatItChanges: true,
};
const NEWEST_VERSION = 1.3;
const PREFIXES = ['/api', String.raw`/api/:version(^1\.[0-3]$)`];

const notFound = () => new NotFound('Not found.');

/** Gives the value, or answers 404. */
export function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw notFound();
  return value;
}

export const parseId = (text: string | undefined) =>
  /^\d{1,15}$/.test(text ?? '') ? Number(text) : undefined;

/** The id in a path, or 404. */
export const requireId = (text: string | undefined) => found(parseId(text));

export function apiRootOf(request: FastifyRequest, context: { settings: Settings }): ApiRoot {
  const archiveUrl = archiveUrlOf(request, context);
  const { version } = request.params as { version?: string };
  return {
    archiveUrl,
    api: `${archiveUrl}/api${version ? `/${version}` : ''}`,
    version: Number(version ?? NEWEST_VERSION),
  };
}

export function parametersOf({ query }: FastifyRequest): Parameters {
  const entries = Object.entries(query as Record<string, string | string[]>).map(([name, values]) => {
    // PostgreSQL refuses a NUL, and nothing stored holds one.
    const given = [values].flat().map((value) => value.trim().replaceAll('\0', '\uFFFD'));
    return [name, given.filter(Boolean)] as const;
  });
  return Object.fromEntries(entries.filter(([, values]) => values.length > 0));
}

/** Adds each route under every version, with and without the last slash. */
export function routeAdder(server: FastifyInstance, context: { settings: Settings }): AddRoute {
  return (method, path, { since = 1, ...config }, answer) => {
    const handler = async (request: FastifyRequest, reply: FastifyReply) => {
      const root = apiRootOf(request, context);
      if (root.version < since) throw notFound();
      return answer({
        root,
        params: request.params as Call['params'],
        query: parametersOf(request),
        request,
        reply,
      });
    };
    for (const url of PREFIXES.flatMap((prefix) => [`${prefix}${path}/`, `${prefix}${path}`]))
      server.route({ method, url, config: { ...config, ...ACCESS }, handler });
  };
}
