import type { ComponentChildren } from 'preact';
import { formatCount } from '../../archive/phrases/count.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import type { ThreadEntry } from '../../archive/read/thread.ts';
import type { DecisionRecord } from '../../archive/tracking/decisions.ts';
import { formatPerson } from '../../mail/person.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { Damage } from '../../patch/diff/model.ts';
import { Badge, DateTime, NO_SUBJECT, PersonLink } from './components.tsx';
import { Landings, MaintainerEdits, type LandingProps } from './landing.tsx';
import { Layout } from './layout.tsx';
import { MailBody } from './mail-body.tsx';
import { ThreadTree } from './thread-tree.tsx';
import { Checks, StateHistory } from './tracking.tsx';
import { Warnings } from './warnings.tsx';

const MAX_LINES = 10_000;
const DAMAGE_DESCRIPTIONS: Record<Damage, string> = {
  whitespace: 'indentation or blank lines were lost',
  wrapped: 'long lines were wrapped',
  nbsp: 'spaces became non-breaking spaces',
  truncated: 'the diff is cut short',
  malformed: 'a hunk does not match its line counts',
  obfuscated: 'a web archive rewrote addresses inside the diff',
};

interface MailProps extends LandingProps {
  /** True when a repository is linked to one of the mail's lists. */
  canRepair: boolean;
  analysis: Analysis;
  series: SeriesRecord | null;
  thread: ThreadEntry[];
  decisions: DecisionRecord[];
}

function Field({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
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
    <nav class="steps">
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
  const recipients = [...record.to, ...record.cc];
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
      {recipients.length > 0 && (
        <Field name="To">
          <details>
            <summary>{formatCount(recipients.length, 'recipient')}</summary>
            {recipients.map(formatPerson).join(', ')}
          </details>
        </Field>
      )}
      {record.state && (
        <Field name="State">
          <Badge>{record.state}</Badge>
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
  const { links, record, analysis, series, thread, edits, canRepair } = props;
  const { messageId, patch } = record;
  const title = record.subject ?? patch?.title ?? NO_SUBJECT;
  const place = thread.findIndex(({ summary }) => summary.messageId === messageId) + 1;
  return (
    <Layout title={title} links={links}>
      {series && <SeriesNavigation links={links} record={record} series={series} />}
      <h1>{title}</h1>
      <MailFields {...props} />
      <p class="actions">
        <a href={`${links.thread(messageId)}#m${place}`}>Thread ({thread.length})</a>
        <a href={`${links.mail(messageId)}raw`}>Raw mail</a>
        {patch && <a href={`${links.api(messageId)}/diff`}>Diff</a>}
        {series && series.patches.length > 0 && <a href={links.seriesMbox(series.key)}>mbox for git am</a>}
        <a href={links.api(messageId)}>JSON</a>
      </p>
      {patch && patch.damage.length > 0 && (
        <p class="notice">
          <strong>This patch was damaged in the mail:</strong>{' '}
          {patch.damage.map((kind) => DAMAGE_DESCRIPTIONS[kind]).join('; ')}. It may not apply as it is. The
          diff below shows what could be recovered.{' '}
          {canRepair && (
            <a href={`${links.mail(messageId)}repair/`} rel="nofollow">
              Repair it against the repository
            </a>
          )}
        </p>
      )}
      {record.kind === 'patch' && patch?.signedOffByAuthor === false && (
        <p class="notice">This patch has no Signed-off-by from its author.</p>
      )}
      <Warnings warnings={record.warnings} />
      <MaintainerEdits record={record} edits={edits} />
      <MailBody analysis={analysis} links={links} maxLines={MAX_LINES} />
      {thread.length > 1 && [
        <h2>Thread</h2>,
        <ThreadTree
          entries={thread}
          current={messageId}
          links={links}
          hrefOf={({ summary }) => links.mail(summary.messageId)}
        />,
      ]}
    </Layout>
  );
}
