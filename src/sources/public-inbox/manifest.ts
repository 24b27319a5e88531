// manifest.js.gz lists a site's git repositories, each with a fingerprint that changes when it does.
import Type from 'typebox';
import Value from 'typebox/value';
import { Refusal, type WebClient } from '../web/client.ts';

export const MANIFEST_FILE = 'manifest.js.gz';

const Manifest = Type.Record(
  Type.String(),
  Type.Object({ fingerprint: Type.Optional(Type.Unknown()), modified: Type.Optional(Type.Unknown()) }),
);
const EPOCH_PATH = /^(.*)\/git\/(0|[1-9]\d{0,3})\.git$/;
const EXCERPT_LENGTH = 60;

export interface ListedEpoch {
  /** The path of its inbox on the site, without a final slash. */
  inbox: string;
  /** Null for an inbox of format v1, which is a single repository. */
  number: number | null;
  fingerprint: string | null;
  /** The time of its newest commit. */
  modified: number | null;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Gives the epochs oldest first, and the URL that answered. */
export async function fetchManifest(client: WebClient, url: URL, signal?: AbortSignal) {
  const answer = await client.get(url, { gunzip: true, signal });
  const text = answer.body.toString();
  const manifest = parseJson(text);
  if (!Value.Check(Manifest, manifest)) {
    const excerpt = JSON.stringify(text.trim().slice(0, EXCERPT_LENGTH));
    throw new Refusal(`expected a public-inbox manifest at ${url.href}, got ${excerpt}`);
  }
  const epochs = Object.entries(manifest).map(([key, { fingerprint, modified }]): ListedEpoch => {
    const path = key.replace(/^\/?/, '/');
    const [, inbox = path, number] = EPOCH_PATH.exec(path) ?? [];
    return {
      inbox,
      number: number === undefined ? null : Number(number),
      fingerprint: typeof fingerprint === 'string' ? fingerprint : null,
      modified: typeof modified === 'number' ? modified * 1000 : null,
    };
  });
  return { url: answer.url, epochs: epochs.sort((a, b) => (a.number ?? 0) - (b.number ?? 0)) };
}

export const inboxesOf = (epochs: ListedEpoch[]) => [...new Set(epochs.map(({ inbox }) => inbox))];

/** Picks the epochs of the inbox at a URL. A proxy may have put folders before the path that the manifest gives. */
export function epochsOf(inboxUrl: URL, manifestUrl: URL, epochs: ListedEpoch[]): ListedEpoch[] {
  const inboxes = inboxesOf(epochs);
  const [named] = inboxes
    .filter((inbox) => inboxUrl.pathname.endsWith(`${inbox}/`))
    .sort((a, b) => b.length - a.length);
  // A proxy may also rename an inbox. At the top of a site, the manifest is the site's and not an inbox's.
  const isOwn = inboxUrl.pathname !== '/' && new URL('.', manifestUrl).href === inboxUrl.href;
  const chosen = named ?? (isOwn && inboxes.length === 1 ? inboxes[0] : undefined);
  return epochs.filter(({ inbox }) => inbox === chosen);
}

/** Only a number is taken from the manifest, so that it cannot choose a host, a path or an option. */
export function epochUrl(inboxUrl: URL, number: number | null): string {
  return number === null ? inboxUrl.href.replace(/\/$/, '') : new URL(`git/${number}.git`, inboxUrl).href;
}
