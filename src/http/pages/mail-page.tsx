import type { Remarks } from '../../archive/read/remarks.ts';
import type { SeriesOutline } from '../../archive/read/series-outline.ts';
import type { RevisionEntry } from '../../archive/read/series-record.ts';
import type { ThreadEntry } from '../../archive/read/thread.ts';
import type { HistoryEntry } from '../../archive/tracking/history-entry.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { mailtoLink, replyFields } from '../../mail/reply.ts';
import { isOpen } from '../../archive/settle/state-rules.ts';
import { SuspectNotice } from './authenticity.tsx';
import { NO_SUBJECT } from './components.tsx';
import { breaksGitAm, DamageNotice } from './damage.tsx';
import { MaintainerEdits, type LandingProps } from './landing.tsx';
import { Layout } from './layout.tsx';
import { MailBody } from './mail-body.tsx';
import { MailFields } from './mail-fields.tsx';
import { HideMailForm } from './moderation/forms.tsx';
import { RemarkCount } from './remarks.tsx';
import { Reply } from './reply.tsx';
import { NewerRevision, WaitingNotice } from './standing.tsx';
import { ThreadTree } from './thread-tree.tsx';
import { TriagePanel } from './triage/panel.tsx';
import { Warnings } from './warnings.tsx';
import { NotPublished } from './apply.tsx';
import type { Widened } from './widening.tsx';
import { SuggestedReviewers, type Suggested } from './suggested-reviewers.tsx';

const MAX_LINES = 10_000;

interface MailProps extends LandingProps {
  /** True when a repository is linked to one of the mail's lists. */
  canRepair: boolean;
  /** Whether to offer the whole of the patch's files, and whether only the operator's word is missing for that. */
  hasFiles: boolean;
  isUnpublished: boolean;
  widened: Widened | undefined;
  analysis: Analysis;
  series: SeriesOutline | null;
  revisions: RevisionEntry[];
  remarks: Remarks;
  thread: ThreadEntry[];
  suggested: Suggested | null;
  history: HistoryEntry[];
}

function SeriesNavigation({
  links,
  record,
  series,
}: Pick<MailProps, 'links' | 'record'> & { series: SeriesOutline }) {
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

export function mailPage(props: MailProps) {
  const { links, record, analysis, series, revisions, remarks, thread, edits, canRepair } = props;
  const { messageId, patch } = record;
  const title = record.subject ?? patch?.title ?? NO_SUBJECT;
  const place = thread.findIndex(({ summary }) => summary.messageId === messageId) + 1;
  const reply = replyFields(analysis);
  const canApply = series && series.patches.length > 0 && !breaksGitAm(patch?.damage ?? []);
  return (
    <Layout title={title} links={links}>
      {series && <SeriesNavigation links={links} record={record} series={series} />}
      <h1>{title}</h1>
      <SuspectNotice {...record} isSeries={!!series} />
      {series && <NewerRevision links={links} series={series} revisions={revisions} mail={record} />}
      {series && isOpen(record.state) && <WaitingNotice links={links} series={series} />}
      <SuggestedReviewers links={links} suggested={props.suggested} />
      <MailFields {...props} />
      <p class="actions">
        <a href={mailtoLink(reply)}>Reply</a>
        <a href="#reply">Reply with git</a>
        <a href={`${links.thread(messageId)}#m${place}`} rel={place > 1 ? 'nofollow' : undefined}>
          Thread ({thread.length})
        </a>
        <a href={`${links.mail(messageId)}raw`} rel="nofollow">
          Raw mail
        </a>
        {patch && (
          <a href={`${links.api(messageId)}/diff`} rel="nofollow">
            Diff
          </a>
        )}
        {canApply && (
          <a href={links.seriesMbox(series.key)} rel="nofollow">
            mbox for git am
          </a>
        )}
        {canApply && props.hasFiles && <a href={`${links.series(series.key)}#apply`}>Fetch with git</a>}
        {patch && (
          <a href={links.similar(messageId)} rel="nofollow">
            Similar patches
          </a>
        )}
        <a href={links.api(messageId)} rel="nofollow">
          JSON
        </a>
      </p>
      {record.state && (
        <TriagePanel
          series={record.series?.position === 0 ? series : null}
          id={messageId}
          lists={record.lists}
          history={props.history}
        />
      )}
      <HideMailForm record={record} />
      <DamageNotice links={links} record={record} canRepair={canRepair} />
      {record.kind === 'patch' && patch?.signedOffByAuthor === false && (
        <p class="notice">This patch has no Signed-off-by from its author.</p>
      )}
      <Warnings warnings={record.warnings.filter(({ code }) => code !== 'suspect')} />
      <MaintainerEdits record={record} edits={edits} />
      <RemarkCount links={links} messageId={messageId} remarks={remarks} />
      <MailBody
        analysis={analysis}
        links={links}
        maxLines={MAX_LINES}
        remarks={remarks.items}
        hasFiles={props.hasFiles}
        widened={props.widened}
      />
      {canApply && patch && props.isUnpublished && (
        <NotPublished what="The whole of each file can be shown here" />
      )}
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
