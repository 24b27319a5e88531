import { formatCount } from '../../archive/phrases/count.ts';
import type { SeriesOutline } from '../../archive/read/series-outline.ts';
import { formatPerson, type Person } from '../../mail/person.ts';
import { AuthenticityMark } from './authenticity.tsx';
import { Badge, DateTime, PersonLink } from './components.tsx';
import { Dependencies } from './dependencies.tsx';
import { Fixes } from './fixes.tsx';
import { Landings, type LandingProps } from './landing.tsx';
import { ReplyReview } from './reply-review.tsx';
import { Field, StateReason } from './standing.tsx';
import { Checks } from './tracking.tsx';
import { Delegate } from './triage/panel.tsx';

/** More recipients than this are folded, so that the mail stays in view. */
const MAX_UNFOLDED_RECIPIENTS = 4;

function Recipients({ name, people }: { name: string; people: Person[] }) {
  if (people.length === 0) return null;
  const text = people.map((person, at) => [at > 0 && ', ', <bdi>{formatPerson(person)}</bdi>]);
  return (
    <Field name={name}>
      {people.length > MAX_UNFOLDED_RECIPIENTS ? (
        <details>
          <summary>{formatCount(people.length, 'recipient')}</summary>
          {text}
        </details>
      ) : (
        text
      )}
    </Field>
  );
}

export function MailFields({
  links,
  record,
  edits,
  series,
}: LandingProps & { series: SeriesOutline | null }) {
  const { patch, pull, from } = record;
  const trailers = patch ? record.trailers.filter(({ key }) => key.endsWith('-by')) : [];
  const isInTrailers = (review: { key: string; email: string | null }) =>
    trailers.some(({ key, email }) => key === review.key && email?.toLowerCase() === review.email);
  return (
    <dl class="facts">
      <Field name="From">
        <PersonLink person={from} links={links} /> <span class="quiet">{from.email}</span> ·{' '}
        <DateTime date={record.date} withTime />
        <AuthenticityMark authenticity={record.authenticity} />
      </Field>
      {patch && patch.author.email !== from.email && (
        <Field name="Author">
          <PersonLink person={patch.author} links={links} />
        </Field>
      )}
      <Recipients name="To" people={record.to} />
      <Recipients name="Cc" people={record.cc} />
      {record.state && (
        <Field name="State">
          <Badge>{record.state}</Badge> <StateReason mail={record} links={links} />
        </Field>
      )}
      {record.delegate && (
        <Field name="Delegate">
          <Delegate {...record} links={links} />
        </Field>
      )}
      {(record.landed.length > 0 || record.landedRevision) && (
        <Field name="Landed">
          <Landings links={links} record={record} edits={edits} />
        </Field>
      )}
      <Fixes links={links} record={record} />
      {series && <Dependencies series={series} links={links} />}
      {record.checks.length > 0 && (
        <Field name="Checks">
          <Checks checks={record.checks} />
        </Field>
      )}
      {pull && (
        <Field name="Pull from">
          <code>
            {pull.url} {pull.ref}
          </code>
        </Field>
      )}
      {trailers.map((trailer) => (
        <Field name={trailer.key}>
          <PersonLink person={trailer} links={links} />
        </Field>
      ))}
      {record.reviews
        .filter((review) => !isInTrailers(review))
        .map((review) => (
          <ReplyReview review={review} lists={record.lists} links={links} />
        ))}
      <Field name="Message-ID">
        <span class="quiet">{record.messageId}</span>
      </Field>
    </dl>
  );
}
