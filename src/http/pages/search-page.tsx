import { formatCount } from '../../archive/phrases/count.ts';
import type { SearchPage } from '../../archive/search/search.ts';
import { parseQuery } from '../../query/parse.ts';
import { positiveTextTerms, type Order, type QueryError } from '../../query/tree.ts';
import { ALL_LISTS, linksOf, type Links } from '../links.ts';
import { NextPageLink } from './components.tsx';
import { toggleFilter } from './filters.ts';
import { SyntaxHelp } from './help.tsx';
import { Layout } from './layout.tsx';
import { Results } from './results.tsx';

const MAX_LENGTH_AFTER_MISTAKE = 500;
const FILTERS = [
  ['Patches', 'is:patch'],
  ['Covers', 'is:cover'],
  ['Replies', 'is:reply'],
  ['Pull requests', 'is:pull'],
  ['Open', 'is:open'],
  ['Unreviewed', 'is:unreviewed'],
  ['Damaged', 'is:damaged'],
] as const;

export function searchPage(links: Links, q: string, sort: Order, { items, total, next }: SearchPage) {
  const phrases = positiveTextTerms(parseQuery(q, Date.now())).filter(({ fields }) =>
    fields.includes('subject'),
  );
  return (
    <Layout title={q || 'All mail'} links={links} q={q}>
      <nav class="chips" aria-label="Filters">
        {FILTERS.map(([label, filter]) => {
          const toggled = toggleFilter(q, filter);
          return (
            <a
              href={links.search({ q: toggled.q, sort })}
              aria-current={toggled.isOn || undefined}
              rel="nofollow"
            >
              {label}
            </a>
          );
        })}
      </nav>
      {total === 0 ? (
        <>
          <h1>No mail matches</h1>
          <p>
            Only whole words match. Try fewer words, or a prefix such as <code>redir*</code>.
            {links.list !== ALL_LISTS && (
              <>
                {' '}
                You can also <a href={linksOf(ALL_LISTS).search({ q })}>search all lists</a>.
              </>
            )}
          </p>
          <SyntaxHelp links={links} />
        </>
      ) : (
        <>
          <p class="meta">
            <strong>{formatCount(total, 'mail')}</strong> ·{' '}
            {sort === 'date' ? (
              <>
                newest first, or <a href={links.search({ q, sort: 'relevance' })}>by relevance</a>
              </>
            ) : (
              <>
                by relevance, or <a href={links.search({ q })}>newest first</a>
              </>
            )}{' '}
            · <a href={links.search({ q, x: 'A' })}>Atom</a> ·{' '}
            <a href={links.search({ q, x: 'm' })} rel="nofollow">
              mbox.gz
            </a>
          </p>
          <Results items={items} links={links} phrases={phrases} />
          <NextPageLink href={next && links.search({ q, sort, cursor: next })} />
        </>
      )}
    </Layout>
  );
}

export function badQueryPage(links: Links, q: string, { reason, position }: QueryError) {
  return (
    <Layout title="The query has a mistake" links={links} q={q}>
      <h1>The query has a mistake</h1>
      <p class="notice">
        At character {position + 1}: {reason}.
      </p>
      <pre class="command">
        {q.slice(0, position)}
        <mark>{q.charAt(position)}</mark>
        {q.slice(position + 1, position + MAX_LENGTH_AFTER_MISTAKE)}
      </pre>
      <SyntaxHelp links={links} />
    </Layout>
  );
}
