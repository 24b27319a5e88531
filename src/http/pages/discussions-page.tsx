import { shortCommitId } from '../../archive/phrases/commit.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import { rankedFinders, type Discussion, type DiscussionPage } from '../../archive/search/discussions.ts';
import { highlight, termFinder, type Finder } from '../../query/highlight.ts';
import { isRanked, parseRankedQuery, toExactQuery } from '../../query/ranked-query.ts';
import { ALL_LISTS, linksOf, type Links } from '../links.ts';
import { Badge, DateTime, Highlighted, NextPageLink, NO_SUBJECT, PersonLink } from './components.tsx';
import { WatchSearchForm } from './contributors/forms.tsx';
import { FilterControls } from './filter-controls.tsx';
import { Hints, NamedPeople } from './hints.tsx';
import { Layout } from './layout.tsx';
import { ListFrame } from './list-page.tsx';
import { markup } from './markup.ts';
import { describeLikeness } from '../../archive/search/discussion-row.ts';
import type { Similar } from '../../archive/why/similar.ts';

const VIEW = { view: 'discussions' } as const;

function outcomeOf({ outcome }: Discussion, links: Links) {
  if (!outcome) return null;
  const { messageId, version, state, commit } = outcome;
  const href = version === null ? links.mail(messageId) : links.series(messageId);
  const marks = [
    version !== null && version !== 1 && `v${version} `,
    Badge({ children: state }),
    commit && ` ${shortCommitId(commit)}`,
  ];
  return markup`<a class="marks" href="${href}">${marks}</a>`;
}

function rowOf(item: Discussion, links: Links, find: Finder) {
  const { title, subject, named, people, snippet } = item;
  const names = named.map(({ name, email }) => name ?? email ?? 'unknown sender').join(', ');
  const hasOwnSubject = subject !== null && !subject.replace(/\s+/g, ' ').includes(title ?? '');
  const marked = (text: string) => Highlighted({ snippet: highlight(text, find) });
  const byline = [
    markup`<bdi>${people > named.length ? `${names} and ${people - named.length} more` : names}</bdi>`,
    ` · ${formatCount(item.mails, 'mail')}${item.series > 1 ? ` in ${item.series} series` : ''} · last `,
    DateTime({ date: item.lastActivity }),
    links.list === ALL_LISTS && ` · ${item.lists.join(', ')}`,
  ];
  const parts = [
    markup`<a class="title" href="${links.thread(item.messageId)}#u">${marked(title ?? NO_SUBJECT)}</a>`,
    outcomeOf(item, links),
    markup`<span class="byline">${byline}</span>`,
    hasOwnSubject && markup`<a class="byline" href="${links.mail(item.messageId)}">${marked(subject)}</a>`,
    snippet?.text &&
      markup`<span class="snippet">${PersonLink({ person: item.from, links })}: ${Highlighted({ snippet })}</span>`,
  ];
  return markup`<li>${parts}</li>`;
}

export function discussionsPage(links: Links, q: string, { items, next, hints }: DiscussionPage) {
  const query = parseRankedQuery(q, Date.now());
  const { subject: find } = rankedFinders(query);
  const results = (
    <>
      {markup`<ol class="rows">${items.map((item) => rowOf(item, links, find))}</ol>`}
      <NextPageLink href={next && links.search({ ...VIEW, ...(q && { q }), cursor: next })} />
    </>
  );
  if (q.trim() === '')
    return (
      <ListFrame links={links} view="discussions">
        <FilterControls q="" view={VIEW} />
        {items.length > 0 ? results : <p class="quiet">There is no discussion here.</p>}
      </ListFrame>
    );
  const exact = toExactQuery(q);
  return (
    <Layout title={q} links={links} q={q} feed={links.search({ q: exact, x: 'A' })}>
      <h1>{items.length > 0 ? 'Discussions' : 'No discussion matches'}</h1>
      <Hints hints={hints} linkTo={(meant) => links.search({ ...VIEW, q: meant })} />
      <NamedPeople
        people={items.flatMap(({ from, named }) => [from, ...named])}
        q={q}
        query={query.strict}
        links={links}
      />
      <FilterControls q={q} view={VIEW} />
      <WatchSearchForm q={exact} list={links.list} />
      <p class="meta">
        <strong>{isRanked(query) ? 'best first' : 'latest first'}</strong>
        {' · '}
        <a href={links.search({ q: exact, sort: 'date' })}>mails that match exactly</a>
        {links.list !== ALL_LISTS && [
          ' · ',
          <a href={linksOf(ALL_LISTS).search({ ...VIEW, q })}>all lists</a>,
        ]}
      </p>
      {results}
    </Layout>
  );
}

export function similarPage(links: Links, messageId: string, items: Similar[]) {
  const rows = items.map((item) =>
    rowOf(
      { ...item, subject: null, snippet: { text: describeLikeness(item), highlights: [] } },
      links,
      termFinder([]),
    ),
  );
  return (
    <Layout title="Similar patches" links={links}>
      <h1>Similar patches</h1>
      <p class="meta">
        {items.length > 0 ? 'These other discussions have' : 'No other discussion has'} a patch with the
        lines, names or functions of <a href={links.mail(messageId)}>this one</a>.
      </p>
      {markup`<ol class="rows">${rows}</ol>`}
    </Layout>
  );
}
