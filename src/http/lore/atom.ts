import { h } from 'preact';
import { render } from 'preact-render-to-string';
import { shortCommitId } from '../../archive/phrases/commit.ts';
import { loadLandedSeriesOfThread, type LandedSeries } from '../../archive/read/landed-series.ts';
import { loadMailsInOrder, summarise } from '../../archive/read/records.ts';
import { search, searchThread, type SearchPage } from '../../archive/search/search.ts';
import type { Person } from '../../mail/person.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import { filterOf, linksOf, type Links } from '../links.ts';
import { NO_SUBJECT } from '../pages/components.tsx';
import { replaceControlCharacters } from '../pages/send.ts';

export const ATOM_TYPE = 'application/atom+xml; charset=utf-8';
const FEED_LENGTH = 50;
const NO_DATE = new Date(0).toISOString();

interface Entry {
  id: string;
  title: string;
  date: string;
  author: Person;
  url: string;
  summary: string | undefined;
}

interface Feed {
  title: string;
  /** The URLs of the page that shows the same mail, and of the feed itself. */
  page: string;
  self: string;
  /** Newest first. */
  items: Entry[];
}

const idOf = (messageId: string) => `mid:${encodeURIComponent(messageId)}`;

function mailEntries(links: Links, items: SearchPage['items']): Entry[] {
  return items.map(({ messageId, subject, from, date, snippet }) => ({
    id: idOf(messageId),
    title: subject ?? NO_SUBJECT,
    date: date ?? NO_DATE,
    author: from,
    url: links.mail(messageId),
    summary: snippet?.text,
  }));
}

/** Its id has no commit in it, so a force-push adds no second entry. */
function landingEntry(links: Links, { key: { facts }, firstPatch, patches, date }: LandedSeries): Entry {
  return {
    id: `${idOf(firstPatch)}#landed`,
    title: `Landed: ${facts.subject ?? NO_SUBJECT}`,
    date,
    author: facts.from,
    url: links.series(facts.messageId),
    summary: patches
      .map(({ title, commits }) => `${commits.map((id) => shortCommitId(id)).join(' ')} ${title}`)
      .join('\n'),
  };
}

function toAtom({ title, page, self, items }: Feed): string {
  const entries = items.map(({ author, ...entry }) =>
    h(
      'entry',
      null,
      h('id', null, entry.id),
      h('title', null, entry.title),
      h('updated', null, entry.date),
      h(
        'author',
        null,
        h('name', null, author.name ?? author.email ?? 'unknown'),
        author.email && h('email', null, author.email),
      ),
      h('link', { href: entry.url }),
      h('summary', null, entry.summary),
    ),
  );
  const feed = h(
    'feed',
    { xmlns: 'http://www.w3.org/2005/Atom' },
    h('id', null, page),
    h('title', null, title),
    h('updated', null, items[0]?.date ?? NO_DATE),
    h('link', { href: page }),
    h('link', { rel: 'self', href: self }),
    entries,
  );
  // XML forbids ">" after "]]", which the renderer leaves alone as HTML allows it.
  const xml = replaceControlCharacters(render(feed)).replaceAll(']]>', ']]&gt;');
  return `<?xml version="1.0" encoding="utf-8"?>\n${xml}`;
}

export async function renderFeed(
  store: Store,
  { q, list, archiveUrl }: { q: string; list: string; archiveUrl: string },
): Promise<string> {
  const found = await search(store, { q, list: filterOf(list), limit: FEED_LENGTH });
  const links = linksOf(list, archiveUrl);
  const items = mailEntries(links, found.items);
  return toAtom(
    q
      ? { title: `${list}: ${q}`, page: links.search({ q }), self: links.search({ q, x: 'A' }), items }
      : { title: list, page: links.root, self: links.feed, items },
  );
}

/** The feed is named after the thread's first mail, so it is the same whichever mail it is asked for by. */
export async function renderThreadFeed(
  store: Store,
  { row, list, archiveUrl }: { row: MessageRow; list: string; archiveUrl: string },
): Promise<string> {
  const links = linksOf(list, archiveUrl);
  const items = mailEntries(links, await searchThread(store, row, FEED_LENGTH));
  const landed = await loadLandedSeriesOfThread(store.read, row.thread);
  for (const entry of landed.map((series) => landingEntry(links, series))) {
    const older = items.findIndex(({ date }) => date <= entry.date);
    items.splice(older < 0 ? items.length : older, 0, entry);
  }
  const [root] = await summarise(store.read, await loadMailsInOrder(store.read, [row.thread]));
  const first = root?.messageId ?? row.message_id;
  return toAtom({
    title: root?.subject ?? NO_SUBJECT,
    page: links.thread(first),
    self: links.threadFeed(first),
    items,
  });
}
