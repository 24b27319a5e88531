// Where a patch or series stands: whom it waits on, why it has its state, and what came after it.
import type { ComponentChildren } from 'preact';
import { shortCommitId } from '../../archive/phrases/commit.ts';
import type { MailStatus } from '../../archive/read/mail-status.ts';
import { PARTY_HEADINGS } from '../../archive/read/series-phrases.ts';
import type { SeriesOutline } from '../../archive/read/series-outline.ts';
import type { RevisionEntry } from '../../archive/read/series-record.ts';
import type { Links } from '../links.ts';
import { DateTime } from './components.tsx';

type Mail = Pick<MailStatus, 'stateReason'> & { messageId: string };

export function Field({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function StateReason({ mail: { messageId, stateReason }, links }: { mail: Mail; links: Links }) {
  if (!stateReason) return null;
  const { code, text, source } = stateReason;
  const isCommit = code === 'landed' || code === 'another-landed' || code === 'overtaken';
  return (
    <span class="quiet reason">
      because {text}
      {source !== null &&
        source !== messageId && [
          ' (',
          isCommit ? (
            <a href={links.search({ q: `commit:${source}` })} rel="nofollow">
              {shortCommitId(source)}
            </a>
          ) : (
            <a href={links.mail(source)}>see the mail</a>
          ),
          ')',
        ]}
      .
    </span>
  );
}

export function WaitingNotice({ series: { waiting }, links }: { series: SeriesOutline; links: Links }) {
  return (
    waiting && (
      <p class={`standing on-${waiting.on}`}>
        <strong>{PARTY_HEADINGS[waiting.on]}</strong>
        {waiting.since && [' since ', <DateTime date={waiting.since} />]}:{' '}
        <a href={links.mail(waiting.source)}>{waiting.reason}</a>.
      </p>
    )
  );
}

interface NewerProps {
  links: Links;
  series: SeriesOutline;
  revisions: RevisionEntry[];
  mail?: Mail & Pick<MailStatus, 'series' | 'state'>;
}

export function NewerRevision({ links, series, revisions, mail }: NewerProps) {
  if (mail?.state === 'accepted') return null;
  const newest = revisions.find(({ latest }) => latest);
  if (newest && newest.key !== series.key)
    return (
      <p class="standing newer">
        <strong>There is a newer version:</strong> <a href={links.series(newest.key)}>v{newest.version}</a> of{' '}
        <DateTime date={newest.date} />.{' '}
        <a href={links.comparison(series.key, newest.key)} rel="nofollow">
          See what changed
        </a>
        .
      </p>
    );
  const isReplaced = series.replaced.some(({ messageId }) => messageId === mail?.messageId);
  const replacement = series.patches.find((patch) => patch.series?.position === mail?.series?.position);
  return isReplaced && replacement ? (
    <p class="standing newer">
      <strong>There is a newer version:</strong>{' '}
      <a href={links.mail(replacement.messageId)}>this patch was sent again</a> on{' '}
      <DateTime date={replacement.date} />.
    </p>
  ) : null;
}
