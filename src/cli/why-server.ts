// Asks an archive on another host about a line of this checkout, whose numbers may differ from its branch's.
import { asError } from 'catch-unknown';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { BadInput } from '../archive/errors.ts';
import type { TextOptions } from '../archive/read/discussion-text.ts';
import { askCheckout, questionAbout } from '../archive/why/checkout.ts';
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
  const ask = ({ commit, location }: Question, page: TextOptions) =>
    get(server, {
      list,
      commit,
      path: location?.path,
      line: location && `${location.first}-${location.last}`,
      ...page,
    });
  if (!findings?.location)
    return (page: TextOptions) => ask({ ...question, commit: findings?.commit ?? question.commit }, page);

  // Where a shallow clone ends, the server traces the lines on.
  const cutOff = findings.lines.filter(({ isCutOff }) => isCutOff);
  const isShallow = cutOff.length > 0 && findings.lines.every(({ commit, isCutOff }) => isCutOff || !commit);
  const [main, ...others] = isShallow ? [{ commit: '', own: cutOff }] : byCommit(findings);
  const own =
    main?.own.filter(({ commit, path }) => commit === main.own[0]?.commit && path === main.own[0]?.path) ??
    [];
  const toAsked = (lines: number[]) => own.flatMap(({ line, asked }) => (lines.includes(line) ? asked : []));
  const briefOf = (id: string) => ({
    commit: id,
    title: findings.commits.get(id)?.title ?? '',
    messageId: null,
  });
  const location = {
    ...findings.location,
    last: findings.lines.at(-1)?.asked ?? 0,
    text: findings.lines.map(({ text }) => text),
  };
  return async (page: TextOptions): Promise<Why> => {
    const answer = await ask(questionAbout(own), page);
    return {
      ...answer,
      location,
      lines: toAsked(answer.lines),
      passed: [
        ...(own[0]?.passed ?? []).map(({ commit, how }) => ({ ...briefOf(commit), how })),
        ...answer.passed,
      ],
      others: [
        ...answer.others
          .map((other) => ({ ...other, lines: toAsked(other.lines) }))
          .filter(({ lines }) => lines.length > 0),
        ...others.map((part) => ({ ...briefOf(part.commit), lines: part.own.map(({ asked }) => asked) })),
      ],
    };
  };
}
