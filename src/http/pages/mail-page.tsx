import { formatCount } from '../../archive/phrases/count.ts';
import type { Remarks } from '../../archive/read/remarks.ts';
import type { RevisionEntry, SeriesRecord } from '../../archive/read/series-record.ts';
import type { ThreadEntry } from '../../archive/read/thread.ts';
import type { DecisionRecord } from '../../archive/tracking/decisions.ts';
import { formatPerson, type Person } from '../../mail/person.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { mailtoLink, replyFields } from '../../mail/reply.ts';
import { isOpen } from '../../archive/tracking/state-rules.ts';
import { Badge, DateTime, NO_SUBJECT, PersonLink } from './components.tsx';
import { breaksGitAm, DamageNotice } from './damage.tsx';
import { Landings, MaintainerEdits, type LandingProps } from './landing.tsx';
import { Layout } from './layout.tsx';
import { MailBody } from './mail-body.tsx';
import { Reply } from './reply.tsx';
import { Field, NewerRevision, StateReason, WaitingNotice } from './standing.tsx';
import { ThreadTree } from './thread-tree.tsx';
import { Checks, StateHistory } from './tracking.tsx';
import { Warnings } from './warnings.tsx';

const MAX_LINES = 10_000;
/** More recipients than this are folded, so that the mail stays in view. */
const MAX_UNFOLDED_RECIPIENTS = 4;

interface MailProps extends LandingProps {
  /** True when a repository is linked to one of the mail's lists. */
  canRepair: boolean;
  analysis: Analysis;
  series: SeriesRecord | null;
  revisions: RevisionEntry[];
  remarks: Remarks;
  thread: ThreadEntry[];
  decisions: DecisionRecord[];
}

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

function SeriesNavigation({
  links,
  record,
  series,
}: Pick<MailProps, 'links' | 'record'> & { series: SeriesRecord }) {
  const members = [...(series.cover ? [series.cover] : []), ...series.patches];
  const position = record.series?.position ?? 0;
  const previous = members.findLast((mail) => (mail.series?.position ?? 0) < position);
  const next = members.find((mail) => (mail.series?.position ?? 0) > position);
  const place =
    position === 0 ? 'Cover' : series.total ? `Patch ${position} of ${series.total}` : 'Single patch';
  return (
    <nav class="steps" aria-label="Series">
      <span>
        {previous && (
          <a rel="prev" href={links.mail(previous.messageId)}>
            ← {previous.title}
          </a>
        )}
      </span>
      <a href={links.series(series.key)}>
        {place} · v{series.version} · series and revisions
      </a>
      <span>
        {next && (
          <a rel="next" href={links.mail(next.messageId)}>
            {next.title} →
          </a>
        )}
      </span>
    </nav>
  );
}

function MailFields({ links, record, decisions, edits }: MailProps) {
  const { patch, pull, from } = record;
  const trailers = patch ? record.trailers.filter(({ key }) => key.endsWith('-by')) : [];
  const isInTrailers = (review: { key: string; email: string | null }) =>
    trailers.some(({ key, email }) => key === review.key && email?.toLowerCase() === review.email);
  return (
    <dl class="facts">
      <Field name="From">
        <PersonLink person={from} links={links} /> <span class="quiet">{from.email}</span> ·{' '}
        <DateTime date={record.date} withTime />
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
          <StateHistory decisions={decisions} />
        </Field>
      )}
      {(record.landed.length > 0 || record.landedRevision) && (
        <Field name="Landed">
          <Landings links={links} record={record} edits={edits} />
        </Field>
      )}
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
          <Field name={review.key}>
            <PersonLink person={review} links={links} />{' '}
            <a class="quiet" href={links.mail(review.source)}>
              in a reply
            </a>{' '}
            {!review.fromSender && <Badge tone="damaged">sent from another address</Badge>}
          </Field>
        ))}
      <Field name="Message-ID">
        <span class="quiet">{record.messageId}</span>
      </Field>
    </dl>
  );
}

export function mailPage(props: MailProps) {
  const { links, record, analysis, series, revisions, remarks, thread, edits, canRepair } = props;
  const { messageId, patch } = record;
  const title = record.subject ?? patch?.title ?? NO_SUBJECT;
  const place = thread.findIndex(({ summary }) => summary.messageId === messageId) + 1;
  const reply = replyFields(analysis.mail);
  const canApply = series && series.patches.length > 0 && !breaksGitAm(patch?.damage ?? []);
  return (
    <Layout title={title} links={links}>
      {series && <SeriesNavigation links={links} record={record} series={series} />}
      <h1>{title}</h1>
      {series && <NewerRevision links={links} series={series} revisions={revisions} mail={record} />}
      {series && isOpen(record.state) && <WaitingNotice links={links} series={series} />}
      <MailFields {...props} />
      <p class="actions">
        <a href={mailtoLink(reply)}>Reply</a>
        <a href="#reply">Reply with git</a>
        <a href={`${links.thread(messageId)}#m${place}`}>Thread ({thread.length})</a>
        <a href={`${links.mail(messageId)}raw`}>Raw mail</a>
        {patch && <a href={`${links.api(messageId)}/diff`}>Diff</a>}
        {canApply && <a href={links.seriesMbox(series.key)}>mbox for git am</a>}
        <a href={links.api(messageId)}>JSON</a>
      </p>
      <DamageNotice links={links} record={record} canRepair={canRepair} />
      {record.kind === 'patch' && patch?.signedOffByAuthor === false && (
        <p class="notice">This patch has no Signed-off-by from its author.</p>
      )}
      <Warnings warnings={record.warnings} />
      <MaintainerEdits record={record} edits={edits} />
      {remarks.items.length > 0 && (
        <p class="quiet">
          The diff shows {formatCount(remarks.items.length, 'remark')} from replies.{' '}
          {!remarks.complete && 'The discussion is too long to show them all. '}
          The <a href={links.thread(messageId)}>thread</a> has everything that was said.
        </p>
      )}
      <MailBody analysis={analysis} links={links} maxLines={MAX_LINES} remarks={remarks.items} />
      {thread.length > 1 && [
        <h2>Thread</h2>,
        <ThreadTree
          entries={thread}
          current={messageId}
          links={links}
          hrefOf={({ summary }) => links.mail(summary.messageId)}
        />,
      ]}
      <Reply links={links} messageId={messageId} fields={reply} />
    </Layout>
  );
}
