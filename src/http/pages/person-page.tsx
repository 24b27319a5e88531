import { personQuery, sentByQuery, type PersonRecord, type PersonRole } from '../../archive/read/people.ts';
import type { Month } from '../../archive/search/activity.ts';
import type { ResultPage } from '../../archive/search/search.ts';
import type { QueueOverview } from '../../archive/search/queue-overview.ts';
import { ALL_LISTS, linksOf, type Links } from '../links.ts';
import { ActivityChart } from './chart.tsx';
import { Layout } from './layout.tsx';
import { QueueSections } from './queue-sections.tsx';
import { Results } from './results.tsx';

const ROLES: [PersonRole, string][] = [
  ['authored', 'authored'],
  ['signedOff', 'signed off'],
  ['reviewed', 'reviewed'],
  ['acked', 'acked'],
  ['tested', 'tested'],
];
const TURN_HEADINGS = {
  author: 'Waiting on them',
  review: 'Waiting on reviewers',
  maintainer: 'Waiting on a maintainer',
};

/** A person is the same on every list, so the page covers them all. Only the queue is the list's own. */
const everywhere = () => linksOf(ALL_LISTS);

interface PersonActivity {
  queries: Record<'all' | 'own' | 'landed', string>;
  months: Month[];
  queue: QueueOverview;
  landed: ResultPage;
  recent: ResultPage;
}

function MailSection({
  title,
  q,
  page: { items, total, next },
}: {
  title: string;
  q: string;
  page: ResultPage;
}) {
  return (
    <section>
      <h2>
        {title} <small>{total.toLocaleString('en')}</small>
      </h2>
      <Results items={items} links={everywhere()} />
      {next && (
        <p>
          <a href={everywhere().search({ q })}>Show all {total.toLocaleString('en')}</a>
        </p>
      )}
    </section>
  );
}

export function personPage(
  links: Links,
  person: PersonRecord,
  { queries, months, queue, landed, recent }: PersonActivity,
) {
  const { name, email, addresses } = person;
  const namesakes = person.otherAddresses.filter((address) => !addresses.includes(address));
  const countLink = (count: number, label: string, q: string) => (
    <a href={everywhere().search({ q })}>
      <strong>{count.toLocaleString('en')}</strong> {label}
    </a>
  );
  return (
    <Layout title={name ?? email} links={links} feed={everywhere().search({ q: queries.all, x: 'A' })}>
      <h1>
        <bdi>{name ?? email}</bdi>{' '}
        <small>{addresses.filter((address) => name || address !== email).join(', ')}</small>
      </h1>
      {namesakes.length > 0 && (
        <p class="meta">
          Also signs as{' '}
          {namesakes.map((other, at) => [at > 0 && ', ', <a href={links.person(other)}>{other}</a>])}, which
          is counted separately until a mailmap joins the addresses.
        </p>
      )}
      <nav class="figures" aria-label="Counts, on all lists">
        {ROLES.map(([role, label]) => countLink(person[role], label, personQuery(addresses, role)))}
        {countLink(person.sent, 'mails sent', `${queries.all} ${sentByQuery(addresses)}`)}
      </nav>
      <ActivityChart months={months} links={everywhere()} q={queries.all} />
      {links.list !== ALL_LISTS && (
        <p class="meta">
          The open series are those on {links.list}.{' '}
          <a href={everywhere().person(email)}>Show them for all lists</a>.
        </p>
      )}
      <QueueSections queue={queue} q={queries.own} links={links} headings={TURN_HEADINGS} />
      <MailSection title="Landed" q={queries.landed} page={landed} />
      <MailSection title="Latest mail and patches" q={queries.all} page={recent} />
    </Layout>
  );
}
