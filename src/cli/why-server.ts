// Asks an archive on another host about a line of this checkout, whose numbers may differ from its branch's.
import { asError } from 'catch-unknown';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { BadInput } from '../archive/errors.ts';
import type { TextOptions } from '../archive/read/discussion-text.ts';
import { askCheckout } from '../archive/why/checkout.ts';
import type { Question } from '../archive/why/locate.ts';
import { byCommit, type Why } from '../archive/why/why.ts';

const TIME_LIMIT_MS = 60_000;

async function get(server: string, parameters: object): Promise<Why> {
  const url = URL.parse(`${server.replace(/\/+$/, '')}/api/v1/why`);
  if (!url?.protocol.startsWith('http')) throw new BadInput('expected --server to be an http or https URL');
  for (const [name, value] of Object.entries(parameters))
    if (value !== undefined) url.searchParams.set(name, String(value));
  const token = process.env.PATCHTRAIL_TOKEN;
  const response = await fetch(url, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    dispatcher: new EnvHttpProxyAgent(),
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
  }).catch((error: unknown) => {
    throw new Error(`cannot reach ${url.origin}: ${asError(asError(error).cause ?? error).message}`);
  });
  const body = (await response.json().catch(() => ({}))) as Partial<Why> & { error?: { message?: string } };
  if (response.ok && body.discussion) return body as Why;
  throw new Error(
    body.error?.message ??
      `expected an answer of patchtrail from ${url.origin}${url.pathname}, got status ${response.status}`,
  );
}

/** Gives a function that reads the answer's pages. */
export async function askServer(server: string, { list, ...question }: Question) {
  const findings = await askCheckout(process.cwd(), question);
  const [main, ...others] = findings ? byCommit(findings) : [];
  const own = main?.own.filter(({ path }) => path === main.own[0]?.path) ?? [];
  const numbers = own.map(({ line }) => line);
  const { path, first, last } = own[0]
    ? { path: own[0].path, first: Math.min(...numbers), last: Math.max(...numbers) }
    : (question.location ?? {});
  const commit = main?.commit ?? findings?.commit ?? question.commit;
  const briefOf = (id: string) => ({
    commit: id,
    title: findings?.commits.get(id)?.title ?? '',
    messageId: null,
  });
  const local = findings?.location && {
    location: { ...findings.location, text: findings.lines.map(({ text }) => text) },
    lines: own.map(({ asked }) => asked),
    passed: own[0]?.passed.map(({ commit: id, how }) => ({ ...briefOf(id), how })) ?? [],
    others: others.map((part) => ({ ...briefOf(part.commit), lines: part.own.map(({ asked }) => asked) })),
  };
  return async (page: TextOptions): Promise<Why> => ({
    ...(await get(server, { list, commit, path, line: first && `${first}-${last}`, ...page })),
    ...local,
  });
}
