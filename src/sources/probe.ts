// Finds out what kind of archive a URL or a path leads to, by asking it.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listPageOf, readListPage } from './hyperkitty/list-page.ts';
import { isPipermailIndex } from './pipermail/pipermail-source.ts';
import { holdsMail, withoutMail } from './public-inbox/epoch.ts';
import { epochsOf, fetchManifest, inboxesOf, MANIFEST_FILE } from './public-inbox/manifest.ts';
import { remoteHoldsMail } from './public-inbox/plain-epoch.ts';
import { findLocalEpochs } from './public-inbox/public-inbox-source.ts';
import { listRefs } from './public-inbox/refs.ts';
import { Refusal, type WebClient } from './web/client.ts';
import { Busy } from './web/errors.ts';

/** A thread's page is this far below the site that lists its inbox. */
const MAX_FOLDERS_UP = 3;
const INBOXES_NAMED = 5;
/** A volume's file lies beside pipermail's index, and its pages lie one folder below. Other folders have bare numbers too. */
const PIPERMAIL_VOLUME =
  /\/(?:(?:\d{4}(?:-[A-Z][a-z]+|q\d)|Week-of-Mon-\d{8})(?:\/(?:\w+\.html)?)?|\d+\/(?:thread|subject|author|date|\d{6})\.html|[\w-]+\.txt(?:\.gz)?)$/;
/** Each mail's footer has this address, and Mailman keeps the archive at a fixed place beside it. */
const MAILMAN_LIST_PAGE = /(?:\/cgi-bin)?(?:\/mailman)?\/listinfo\/([^/]+)\/?$/;
/** public-inbox ends each page of an index over many inboxes so. Such an index has no epochs. */
const EXTERNAL_INDEX = /<hr><pre>This is an external index [^]{0,500}$/;
/** Sites give it this name, and its pages may be closed to programs. */
const ALL = /^\/all(?:\/|$)/;
const EXPECTED = 'expected a public-inbox or a pipermail archive, or a list in HyperKitty,';

export interface FoundSource {
  kind: 'public-inbox' | 'pipermail' | 'hyperkitty';
  /** The archive's own URL, or an absolute path. The URL ends with a slash, unless it is that of a plain epoch. */
  url: string;
  /** Where a public-inbox lists its epochs. Null if it is local, or a plain epoch. */
  manifestUrl: string | null;
}

function nameOneList(place: string, examples: string[]): string {
  const such = examples.length > 0 ? `, such as ${examples.slice(0, INBOXES_NAMED).join(' or ')}` : '';
  return `expected the archive of one list, got ${place}, which gathers many; name one list${such}`;
}

async function probePath(typed: string): Promise<FoundSource> {
  const path = resolve(typed);
  if (!existsSync(path))
    throw new Error(`expected a URL that starts with https:// or http://, or a folder; there is no ${path}`);
  if (existsSync(resolve(path, 'ei.lock'))) throw new Error(nameOneList(path, []));
  const epochs = statSync(path).isDirectory() ? findLocalEpochs(path) : [];
  const isNewInbox = epochs.length === 0 && existsSync(resolve(path, 'inbox.lock'));
  if (isNewInbox || (epochs[0] && (await holdsMail(epochs[0]))))
    return { kind: 'public-inbox', url: path, manifestUrl: null };
  if (epochs[0]) throw new Error(withoutMail(path));
  throw new Error(`expected a public-inbox at ${path}, got no git epoch; "patchtrail import" reads files`);
}

/** The URL as a folder, and the folders above it. */
function foldersOf({ origin, pathname }: URL): URL[] {
  const path = pathname.replace(/\/(?:git\/)?\d+\.git\/?$|\/(?:manifest\.js\.gz|\w+\.html|new\.atom)$/, '');
  const names = path.split('/').filter(Boolean);
  return Array.from(
    { length: Math.min(names.length, MAX_FOLDERS_UP) + 1 },
    (_, up) => new URL([origin, ...names.slice(0, names.length - up), ''].join('/')),
  );
}

function refusalOnly(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

/** An inbox can be cloned even while its pages fail. */
function answerOnly(error: unknown): Refusal {
  return error instanceof Error && error.cause instanceof Busy
    ? new Refusal(error.message)
    : refusalOnly(error);
}

/** Looks for a manifest at the URL and above it. Returns the reason if none has an inbox that the URL lies in. */
async function findInbox(client: WebClient, url: URL): Promise<FoundSource | string> {
  const folders = foldersOf(url);
  const reasons: string[] = [];
  for (const [up, folder] of folders.entries()) {
    const manifest = await fetchManifest(client, new URL(MANIFEST_FILE, folder)).catch(refusalOnly);
    if (manifest instanceof Refusal) {
      reasons.push(manifest.message);
      continue;
    }
    const candidates = [...folders.slice(0, up), new URL('.', manifest.url)];
    const isNewInbox =
      up === 0 && folders.length > 1 && manifest.epochs.length === 0 && !ALL.test(url.pathname);
    const inbox = candidates.find((each) => isNewInbox || epochsOf(each, manifest.url, manifest.epochs)[0]);
    if (inbox) return { kind: 'public-inbox', url: inbox.href, manifestUrl: manifest.url.href };
    const inboxes = inboxesOf(manifest.epochs).slice(0, INBOXES_NAMED).join(', ') || 'none';
    return `${manifest.url.href} lists no inbox at this URL; among those it lists are: ${inboxes}`;
  }
  return reasons[0] ?? '';
}

/** The URLs of the inboxes that the nearest manifest in these folders lists. */
async function listInboxes(client: WebClient, folders: URL[]): Promise<string[]> {
  for (const folder of folders) {
    const manifest = await fetchManifest(client, new URL(MANIFEST_FILE, folder)).catch(answerOnly);
    if (!(manifest instanceof Refusal) && manifest.epochs.length > 0)
      return inboxesOf(manifest.epochs).map((inbox) => new URL(`.${inbox}/`, manifest.url).href);
  }
  return [];
}

/** Tells a site's front page and its index over all inboxes from an inbox. */
async function refuseManyLists(client: WebClient, url: URL, page: string): Promise<void> {
  const [isIndex, isFront] = [EXTERNAL_INDEX.test(page), url.pathname === '/'];
  if (!isIndex && !isFront && !ALL.test(url.pathname)) return;
  // The index's own manifest is an error page, so the search starts at the top.
  const inboxes = await listInboxes(
    client,
    foldersOf(url)
      .slice(isFront ? 0 : 1)
      .reverse(),
  );
  const isListed = inboxes.some((inbox) => `${url.href}/`.startsWith(inbox));
  if (isIndex || (inboxes.length > 0 && !isListed)) throw new Error(nameOneList(url.href, inboxes));
}

async function findPlainEpoch(client: WebClient, { origin, pathname }: URL): Promise<FoundSource | null> {
  const url = origin + pathname.replace(/\/+$/, '');
  const branches = await listRefs(client, url).catch(refusalOnly);
  if (branches instanceof Refusal) return null;
  if (!branches.isStatic && !(await remoteHoldsMail(url))) throw new Error(withoutMail(url));
  return { kind: 'public-inbox', url, manifestUrl: null };
}

function pipermailAt({ origin, pathname }: URL): FoundSource {
  const path = /\.html?$/.test(pathname)
    ? pathname.replace(/index\.html$/, '')
    : pathname.replace(/\/?$/, '/');
  return { kind: 'pipermail', url: origin + path, manifestUrl: null };
}

/** An inbox named "list" has such addresses too, so only the page can tell. */
async function findHyperKitty(client: WebClient, url: URL): Promise<FoundSource | null> {
  const list = listPageOf(url);
  const page = list && (await client.get(list).catch(answerOnly));
  if (page instanceof Refusal && page.status === 403)
    throw new Error(`${page.message}; a private list in HyperKitty cannot be followed`);
  if (!page || page instanceof Refusal || !readListPage(page.body.toString())) return null;
  return { kind: 'hyperkitty', url: (listPageOf(page.url) ?? list).href, manifestUrl: null };
}

export async function probeSource(client: WebClient, typed: string): Promise<FoundSource> {
  const text = typed.trim().replace(/^<(.*)>$/, '$1');
  if (/^file:/i.test(text)) return probePath(fileURLToPath(text));
  if (!/^(?:https?:|[a-z][a-z\d+.-]*:\/\/)/i.test(text)) return probePath(text);
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(
      `expected a valid https:// or http:// URL, got one that starts with ${text.split('/')[0]}`,
    );
  if (url.username || url.password)
    throw new Error('expected the URL of a public archive, got one with a user name or password');

  const hyperKitty = await findHyperKitty(client, url);
  if (hyperKitty) return hyperKitty;
  url.pathname = url.pathname.replace(PIPERMAIL_VOLUME, '/').replace(MAILMAN_LIST_PAGE, '/pipermail/$1/');
  const page = await client.get(url).catch(answerOnly);
  if (!(page instanceof Refusal) && isPipermailIndex(page.body.toString())) return pipermailAt(page.url);
  const [answered, html] = page instanceof Refusal ? [url, ''] : [page.url, page.body.toString()];
  await refuseManyLists(client, answered, html);
  const inbox = await findInbox(client, answered);
  if (typeof inbox !== 'string') return inbox;
  const epoch = await findPlainEpoch(client, url);
  if (epoch) return epoch;
  const pageReason = page instanceof Refusal ? page.message : 'the page is no index of monthly files';
  throw new Error(`${EXPECTED} at ${url.href}, but it is no git repository, ${pageReason}, and ${inbox}`);
}
