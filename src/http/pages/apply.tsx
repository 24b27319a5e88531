// The ways to get a series into a checkout.
import { BASE_DESCRIPTIONS, describeLines } from '../../archive/read/landing-phrases.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import { isOpen } from '../../archive/settle/state-rules.ts';
import { pathTo } from '../base-path.ts';
import type { Links } from '../links.ts';
import type { Site } from '../origin.ts';
import { CommitId } from './commit-id.tsx';
import type { Applying } from './read-applying.ts';
import { Warnings } from './warnings.tsx';

interface Props {
  links: Links;
  series: SeriesRecord;
  applying: Applying;
}

const TOKEN_HEADER = '"Authorization: Bearer $TOKEN"';

/** The command that fetches an mbox from this site and applies it. */
function amCommand(path: string, { origin, isPrivate }: Site): string {
  // A shell would read a question mark as a pattern.
  const url = path.includes('?') ? `"${origin}${path}"` : origin + path;
  return `curl -fsS ${isPrivate ? `-H ${TOKEN_HEADER} ` : ''}${url} | git am`;
}

const Command = ({ lines }: { lines: (string | false | null | undefined)[] }) => (
  <pre class="command">{lines.filter(Boolean).join('\n')}</pre>
);

export function NotPublished({ what }: { what: string }) {
  return (
    <p class="quiet">
      {what} once the operator allows the repository's files to be served, with{' '}
      <code>patchtrail repo add --publish</code>.
    </p>
  );
}

function Fetch({ series: { git, base }, applying }: Props) {
  if (!git)
    return base && !applying.isPublished ? <NotPublished what="This series can be fetched with git" /> : null;
  const { origin, isPrivate, earlier } = applying;
  const fetch = (url: string, refs: string) =>
    `git ${isPrivate ? `-c http.extraHeader=${TOKEN_HEADER} ` : ''}fetch ${origin}${pathTo(url)} ${refs}`;
  return (
    <>
      <p>Fetch it, already applied to its base:</p>
      <Command lines={[fetch(git.url, git.ref), 'git switch --detach FETCH_HEAD']} />
      <details>
        <summary>Follow or compare its revisions with git</summary>
        <p>This ref follows the latest revision:</p>
        <Command lines={[fetch(git.url, git.latestRef)]} />
        {earlier?.git?.url === git.url && [
          <p>This shows what changed since v{earlier.version}:</p>,
          <Command
            lines={[
              fetch(git.url, `${earlier.git.ref} ${git.ref}`),
              `git range-diff ${earlier.base?.commit}..${earlier.git.commit} ${base?.commit}..${git.commit}`,
            ]}
          />,
        ]}
      </details>
      <p>Or apply its mbox yourself:</p>
    </>
  );
}

/** The whole mbox fails on a tip that has some of its patches, or has moved on from those that were closed. */
function Remaining({ links, series: { key, base, remaining, applies, patches }, applying }: Props) {
  const left = patches.filter(({ messageId, state }) =>
    applies === null ? isOpen(state) : (remaining?.includes(messageId) ?? true),
  );
  if (left.length === 0 || left.length === patches.length) return null;
  const mbox = links.seriesMbox(key, { remaining: true, dependencies: !!base?.needs.length });
  return (
    <>
      <p id="remaining">
        Only{' '}
        <a href={mbox} rel="nofollow">
          {left.length === 1 ? 'patch' : 'patches'}{' '}
          {describeLines(left.map(({ series }) => series?.position ?? 1))}
        </a>{' '}
        {left.length === 1 ? 'is' : 'are'} left to apply to the branch:
      </p>
      <Command lines={[amCommand(mbox, applying)]} />
      <h3>The whole series</h3>
    </>
  );
}

function Damaged({ links, series, applying }: Props) {
  const { damaged, repair } = applying;
  return (
    <div class="notice damage">
      <strong>This series was damaged in the mail,</strong> so git cannot be trusted to apply it as it is.
      {damaged.length > 0 && [
        ' The page of each damaged patch says what can be done:',
        <ul>
          {damaged.map(({ messageId, title }) => (
            <li>
              <a href={links.mail(messageId)}>{title || messageId}</a>
            </li>
          ))}
        </ul>,
      ]}
      {repair &&
        ('refusal' in repair ? (
          <p>The series cannot be repaired here: {repair.refusal}.</p>
        ) : (
          [
            <p>
              The{' '}
              <a href={links.repairedMbox(series.key)} rel="nofollow">
                repaired mbox
              </a>{' '}
              has reconstructions, each labelled in its commit message. It applies to{' '}
              <CommitId id={repair.base} />, {BASE_DESCRIPTIONS[repair.baseSource]}.
            </p>,
            <Command
              lines={[
                `git switch --detach ${repair.base}`,
                amCommand(`${links.seriesApi(series.key)}/repair/mbox`, applying),
              ]}
            />,
          ]
        ))}
    </div>
  );
}

function Whole(props: Props) {
  const { links, series, applying } = props;
  const { key, base, complete } = series;
  const { damaged, repair } = applying;
  if (damaged.length > 0 || (repair && 'base' in repair)) return <Damaged {...props} />;
  const mbox = links.seriesMbox(key, { dependencies: !!base?.needs.length });
  return (
    <>
      <Remaining {...props} />
      {repair && complete && (
        <p class="notice">
          No commit of the linked repository is known that this series applies to. It may be for another tree,
          or need other patches first.
        </p>
      )}
      <Fetch {...props} />
      <Command lines={[base && `git switch --detach ${base.commit}`, amCommand(mbox, applying)]} />
    </>
  );
}

export function ApplySection(props: Props) {
  const { links, series } = props;
  if (series.patches.length === 0) return null;
  return (
    <section id="apply">
      <h2>Apply it</h2>
      {props.applying.isPostponed && (
        <p class="notice">
          The server is too busy to try this series on the repository now. Come back later, or sign in.
        </p>
      )}
      <Whole {...props} />
      <p class="quiet">
        The{' '}
        <a href={links.seriesMbox(series.key)} rel="nofollow">
          mbox
        </a>{' '}
        includes the review trailers that were given in replies.
        {series.missing.length > 0 && ' It has only the patches that arrived.'} There is also one{' '}
        <a href={links.seriesMbox(series.key, { link: true })} rel="nofollow">
          with a Link trailer
        </a>{' '}
        from each commit to its mail.
      </p>
      <Warnings warnings={series.warnings} />
    </section>
  );
}
