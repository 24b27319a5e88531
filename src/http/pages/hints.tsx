import type { Person } from '../../mail/person.ts';
import type { Hint } from '../../query/hints.ts';
import { filterNamed } from '../../query/people.ts';
import type { Query } from '../../query/tree.ts';
import type { Links } from '../links.ts';
import { toSentence } from './components.tsx';

export function Hints({ hints, linkTo }: { hints: Hint[]; linkTo: (q: string) => string }) {
  return (
    <>
      {hints.map(({ message, query }) => (
        <p class="notice hint">
          {toSentence(message)}{' '}
          {query !== null && (
            <>
              Did you mean{' '}
              <a href={linkTo(query)}>
                <code>{query}</code>
              </a>
              ?
            </>
          )}
        </p>
      ))}
    </>
  );
}

const MAX_PEOPLE = 4;

/** Offers the pages of those people among the results whom the query names. */
export function NamedPeople({
  people,
  q,
  query,
  links,
}: {
  people: Person[];
  q: string;
  query: Query;
  links: Links;
}) {
  const named = filterNamed(people, q, query).slice(0, MAX_PEOPLE);
  return named.length === 0 ? null : (
    <p class="notice hint">
      See the page of{' '}
      {named.map(({ name, email }, at) => [
        at > 0 && ' or ',
        <a href={links.person(email ?? '')}>
          <bdi>{name === null ? email : `${name} <${email}>`}</bdi>
        </a>,
      ])}
      .
    </p>
  );
}
