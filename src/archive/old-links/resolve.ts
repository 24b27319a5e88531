// Finds what an address of pipermail or HyperKitty stands for here.
import { readOldLink, type OldLink } from '../../query/old-link.ts';
import { parsePeriod } from '../../query/dates.ts';
import { periodOf } from '../../mail/pipermail.ts';
import { loadFollows } from '../../store/ingest/sources.ts';
import { findNumbered, loadHosts } from '../../store/old-links/pipermail.ts';
import { hasMailOn } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { findKnownIds } from '../read/mail.ts';
import { findHashedMail } from './hashes.ts';

export type OldTarget = { messageId: string; isThread: boolean } | { list: string; q: string | undefined };

function only<Value>(values: Value[]): Value | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** Archives move, so any host will do, unless the link's own is known to have an archive of this name. */
async function findArchives(db: Database, name: string, host: string) {
  const all = await loadHosts(db, name);
  const own = all.find((each) => each.host === host);
  return own ? all.filter((each) => each === own || (each.host === '' && each.list === own.list)) : all;
}

async function findMail(db: Database, link: OldLink, host: string): Promise<string | undefined> {
  if (link.site === 'hyperkitty') return link.hash && findHashedMail(db, link.hash);
  const { name, volume, number } = link;
  if (volume === undefined || number === undefined) return undefined;
  const hosts = (await findArchives(db, name, host)).map((each) => each.host);
  const rows = (await findNumbered(db, { name, volume, number })).filter((row) => hosts.includes(row.host));
  const messageId = only(rows.map(({ message_id }) => message_id));
  return messageId && (await findKnownIds(db, [messageId])).has(messageId) ? messageId : undefined;
}

async function findList(db: Database, { site, name }: OldLink, host: string): Promise<string | undefined> {
  const known =
    site === 'pipermail'
      ? await findArchives(db, name, host)
      : (await loadFollows(db)).filter(({ url }) => url.toLowerCase().endsWith(`/list/${name}/`));
  const list = known.length > 0 ? only(known.map((each) => each.list)) : name.replace(/@.*/s, '');
  return list && (await hasMailOn(db, list)) ? list : undefined;
}

/** The query for the mail of a volume or month, or null if there is no such time. */
function queryOf(link: OldLink): string | undefined | null {
  if (link.site === 'hyperkitty')
    return link.period && (parsePeriod(link.period, 0) ? `d:${link.period}` : null);
  if (link.volume === undefined) return undefined;
  const period = periodOf(link.volume);
  const day = (time: number) => new Date(time).toISOString().slice(0, 10);
  return period && `d:${day(period[0])}..${day(period[1] - 1)}`;
}

/** `host` is the one that the link names. A mail that is not shown is not found. */
export async function resolveOldLink(
  db: Database,
  link: OldLink,
  host: string,
): Promise<OldTarget | undefined> {
  if ((link.site === 'pipermail' ? link.number : link.hash) !== undefined) {
    const messageId = await findMail(db, link, host.toLowerCase());
    return messageId ? { messageId, isThread: link.site === 'hyperkitty' && !!link.isThread } : undefined;
  }
  const [list, q] = [await findList(db, link, host.toLowerCase()), queryOf(link)];
  return list && q !== null ? { list, q } : undefined;
}

/** The Message-ID of the mail that a pasted address stands for. */
export async function findLinkedMail(db: Database, url: URL): Promise<string | undefined> {
  const link = readOldLink(url.pathname, url.hash.slice(1));
  return link ? findMail(db, link, url.hostname) : undefined;
}
