import { shortCommitId } from '../../archive/phrases/commit.ts';
import { BASE_DESCRIPTIONS, describeEvidence, describeLines } from '../../archive/read/landing-phrases.ts';
import type { ArchiveRecord } from '../../archive/read/records.ts';
import type { Repair } from '../../archive/repair/repair.ts';
import { findDiffs } from '../../patch/diff/find-diffs.ts';
import { normaliseTitle } from '../../patch/similarity.ts';
import type { Links } from '../links.ts';
import { CommitId } from './commit-id.tsx';
import { Badge, DateTime } from './components.tsx';
import { FileView, lineCount, PlainDiff } from './diff-view.tsx';
import { Layout } from './layout.tsx';

const MAX_LINES = 10_000;

export interface LandingProps {
  links: Links;
  record: ArchiveRecord;
  /** How each commit differs from the patch, by commit id. */
  edits: Map<string, string | null>;
}

export function Landings({ links, record: { landed, landedRevision: other }, edits }: LandingProps) {
  return (
    <ul class="plain">
      {landed.map((landing) => (
        <li>
          <CommitId id={landing.commit} /> <DateTime date={landing.date} />{' '}
          <span class="quiet">
            · {describeEvidence(landing)}
            {edits.get(landing.commit) === '' && '; the maintainer changed no line'}
          </span>{' '}
          ·{' '}
          <a href={links.why(landing.commit)} rel="nofollow">
            its whole discussion
          </a>{' '}
          {landing.revertedBy && [
            <Badge tone="damaged">reverted</Badge>,
            ' by ',
            <CommitId id={landing.revertedBy} />,
          ]}
        </li>
      ))}
      {other && (
        <li>
          <a href={links.mail(other.messageId)}>{other.isLater ? 'A later' : 'An earlier'} revision</a> landed
          as <CommitId id={other.commit} />
        </li>
      )}
    </ul>
  );
}

export function MaintainerEdits({ record: { landed, patch }, edits }: Omit<LandingProps, 'links'>) {
  return (
    <>
      {landed.map(({ commit, title }) => {
        const isRetitled = normaliseTitle(title) !== normaliseTitle(patch?.title ?? '');
        const text = [
          ...(isRetitled ? [' ## Title', `-${patch?.title}`, `+${title}`] : []),
          edits.get(commit),
        ]
          .filter(Boolean)
          .join('\n');
        return (
          text && (
            <details class="change">
              <summary>What the maintainer changed in {shortCommitId(commit)}</summary>
              <p class="quiet">
                A line with − in the first column is only in the mail. A line with + is only in the commit.
                Trailers that credit people or link to the mail are left out.
              </p>
              <PlainDiff lines={text.split('\n')} />
            </details>
          )
        );
      })}
    </>
  );
}

export function repairPage(
  links: Links,
  title: string,
  { messageId, base, baseSource, after, files, diff }: Repair,
) {
  let shown = 0;
  return (
    <Layout title={`Reconstruction: ${title}`} links={links}>
      <h1>{title}</h1>
      <p class="notice">
        <strong>This is a reconstruction, not the diff as it was sent.</strong> Context and removed lines come
        from the repository, and git accepts the result against {base && [<CommitId id={base} />, ', ']}
        {BASE_DESCRIPTIONS[baseSource]}.
      </p>
      {after.length > 0 && [
        <p>These earlier patches of its series were applied first:</p>,
        <ul>
          {after.map((id) => (
            <li>
              <a href={links.mail(id)}>{id}</a>
            </li>
          ))}
        </ul>,
      ]}
      <p class="actions">
        <a href={links.mail(messageId)}>The mail</a>
        <a href={`${links.api(messageId)}/repair/diff`}>Diff for git apply</a>
      </p>
      {findDiffs(Buffer.from(diff).toString().split('\n')).map((file, at) => [
        files[at]?.inferred.length ? (
          <p class="quiet">White space was inferred in these lines: {describeLines(files[at].inferred)}</p>
        ) : null,
        files[at]?.notes.map((note) => <p class="quiet">In {note}.</p>),
        <FileView file={file} id={`f${at}`} isShown={(shown += lineCount(file)) <= MAX_LINES} />,
      ])}
    </Layout>
  );
}
