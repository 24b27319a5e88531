import { h } from 'preact';
import { render } from 'preact-render-to-string';
import { search } from '../../archive/search/search.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { filterOf, linksOf } from '../links.ts';
import { NO_SUBJECT } from '../pages/components.tsx';
import { replaceControlCharacters } from '../pages/send.ts';

const FEED_LENGTH = 50;
const NO_DATE = new Date(0).toISOString();

export async function renderFeed(
  store: Store,
  { q, list, origin }: { q: string; list: string; origin: string },
): Promise<string> {
  const { items } = await search(store, { q, list: filterOf(list), limit: FEED_LENGTH });
  const links = linksOf(list);
  const page = origin + (q ? links.search({ q }) : links.root);
  const entries = items.map(({ messageId, subject, from, date, snippet }) =>
    h(
      'entry',
      null,
      h('id', null, `mid:${encodeURIComponent(messageId)}`),
      h('title', null, subject ?? NO_SUBJECT),
      h('updated', null, date ?? NO_DATE),
      h(
        'author',
        null,
        h('name', null, from.name ?? from.email ?? 'unknown'),
        from.email && h('email', null, from.email),
      ),
      h('link', { href: origin + links.mail(messageId) }),
      h('summary', null, snippet?.text),
    ),
  );
  const feed = h(
    'feed',
    { xmlns: 'http://www.w3.org/2005/Atom' },
    h('id', null, page),
    h('title', null, q ? `${links.list}: ${q}` : links.list),
    h('updated', null, items[0]?.date ?? NO_DATE),
    h('link', { href: page }),
    h('link', { rel: 'self', href: origin + (q ? links.search({ q, x: 'A' }) : links.feed) }),
    entries,
  );
  // XML forbids ">" after "]]", which the renderer leaves alone as HTML allows it.
  const xml = replaceControlCharacters(render(feed)).replaceAll(']]>', ']]&gt;');
  return `<?xml version="1.0" encoding="utf-8"?>\n${xml}`;
}
