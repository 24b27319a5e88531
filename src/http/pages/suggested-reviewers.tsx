import { readAnalysis } from '../../archive/read/mail.ts';
import { suggestReviewers, type Suggestion } from '../../archive/reviewers/suggest.ts';
import { mailtoLink, replyFields, withCopies } from '../../mail/reply.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { MessageRow } from '../../store/schema.ts';
import type { Links } from '../links.ts';
import { PersonLink } from './components.tsx';

export interface Suggested {
  people: Suggestion[];
  /** A link that replies with them in Cc, if nobody has answered. */
  ping: string | null;
}

export async function readSuggested(store: Store, row: MessageRow): Promise<Suggested | null> {
  if (row.series === null) return null;
  const { items: people, isUnanswered } = await suggestReviewers(store, { row });
  if (people.length === 0) return null;
  if (!isUnanswered) return { people, ping: null };
  const reply = replyFields(await readAnalysis(store.read, row.series));
  return { people, ping: mailtoLink(withCopies(reply, people)) };
}

export function SuggestedReviewers({ suggested, links }: { suggested: Suggested | null; links: Links }) {
  if (!suggested) return null;
  const people = (
    <ul>
      {suggested.people.map((person) => (
        <li>
          <PersonLink person={person} links={links} />{' '}
          <span class="quiet">{person.reasons.map(({ text }) => text).join(', and ')}.</span>
        </li>
      ))}
    </ul>
  );
  return suggested.ping ? (
    <section class="suggested" aria-label="Whom to ping">
      <p>
        <strong>Whom to ping:</strong> <a href={suggested.ping}>reply with these people in Cc</a>.
      </p>
      {people}
    </section>
  ) : (
    <details class="suggested">
      <summary class="quiet">
        Suggested reviewers:{' '}
        {suggested.people.map(({ name, email }, at) => [at > 0 && ', ', <bdi>{name ?? email}</bdi>])}
      </summary>
      {people}
    </details>
  );
}
