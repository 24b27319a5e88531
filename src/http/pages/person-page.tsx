import type { Month } from '../../archive/search/activity.ts';
import { personQuery, type PersonRecord, type PersonRole } from '../../archive/read/people.ts';
import type { SearchPage } from '../../archive/search/search.ts';
import { ALL_LISTS, linksOf, type Links } from '../links.ts';
import { NextPageLink } from './components.tsx';
import { ActivityChart } from './chart.tsx';
import { Layout } from './layout.tsx';
import { Results } from './results.tsx';

const ROLES: [PersonRole, string][] = [
  ['authored', 'authored'],
  ['signedOff', 'signed off'],
  ['reviewed', 'reviewed'],
  ['acked', 'acked'],
  ['tested', 'tested'],
];

/** A person is the same on every list, so the page covers them all. */
export function personPage(links: Links, person: PersonRecord, months: Month[], recent: SearchPage) {
  const allListsLinks = linksOf(ALL_LISTS);
  const q = personQuery(person.email);
  const countLink = (count: number, label: string, query: string) => (
    <a href={allListsLinks.search({ q: query })}>
      <strong>{count.toLocaleString('en')}</strong> {label}
    </a>
  );
  return (
    <Layout title={person.name ?? person.email} links={links}>
      <h1>
        <bdi>{person.name ?? person.email}</bdi> {person.name && <small>{person.email}</small>}
      </h1>
      {person.otherAddresses.length > 0 && (
        <p class="meta">
          Also signs as{' '}
          {person.otherAddresses.map((email, at) => [
            at > 0 && ', ',
            <a href={links.person(email)}>{email}</a>,
          ])}
          , which is counted separately.
        </p>
      )}
      <nav class="figures">
        {ROLES.map(([role, label]) => countLink(person[role], label, personQuery(person.email, role)))}
        {countLink(person.sent, 'mails sent', `${q} from:"${person.email.replaceAll('"', '')}"`)}
      </nav>
      <ActivityChart months={months} links={allListsLinks} q={q} />
      <h2>Latest mail and patches, on all lists</h2>
      <Results items={recent.items} links={allListsLinks} />
      <NextPageLink href={recent.next && allListsLinks.search({ q, cursor: recent.next })} />
    </Layout>
  );
}
