// Where a series applies, and what is in its way.
import { shortCommitId } from '../../archive/phrases/commit.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import type { Base } from '../../archive/settle/base-fields.ts';
import type { Links } from '../links.ts';
import { DateTime } from './components.tsx';
import { Field } from './standing.tsx';

interface Props {
  series: SeriesRecord;
  links: Links;
}

const EVIDENCE_DESCRIPTIONS: Record<Base['evidence'], string> = {
  declared: 'The series declares this commit.',
  blobs: 'This commit has the files that the series was made from.',
  landed: 'The series landed on top of this commit.',
  date: 'The branch was at this commit when the series was sent.',
  dependency: 'What the series depends on landed as this commit.',
  nearby: 'The files of the series changed around its date, and it fits them as this commit has them.',
  tip: 'The branch was at this commit when the series was tried.',
};

const nameBranch = (ref: string) => (ref === 'HEAD' ? 'the branch' : <code>{ref}</code>);

export function BaseFields({ series: { base, applies, conflict }, links }: Props) {
  return (
    base && (
      <>
        <Field name="Base">
          <code>{shortCommitId(base.commit)}</code>
          {base.ref !== 'HEAD' && [' on ', nameBranch(base.ref)]}
          {base.needs.length > 0 && ', with its dependencies'}{' '}
          <span class="quiet">{EVIDENCE_DESCRIPTIONS[base.evidence]}</span>
        </Field>
        {applies && <Field name="Still applies">Yes</Field>}
        {conflict && (
          <Field name="Still applies">
            No. <a href={links.mail(conflict.patch)}>A patch</a> fails in <code>{conflict.file}</code> on{' '}
            {nameBranch(conflict.ref)} since commit <code>{shortCommitId(conflict.commit)}</code> (“
            {conflict.title}
            ”) of <DateTime date={conflict.date} />.{conflict.merges && ' A three-way merge resolves that.'}
          </Field>
        )}
      </>
    )
  );
}

/** The commands that check out the base, if there is one, and apply the series. */
export function ApplyCommands({
  series: { key, base },
  links,
  origin,
  isPrivate,
}: Props & { origin: string; isPrivate: boolean }) {
  // A shell would read the question mark as a pattern.
  const url = base?.needs.length
    ? `"${origin}${links.seriesMboxWithDependencies(key)}"`
    : origin + links.seriesMbox(key);
  return (
    <pre class="command">{`${base ? `git switch --detach ${base.commit}\n` : ''}${amCommand(url, isPrivate)}`}</pre>
  );
}

/** Some damage, such as tabs that became spaces, shows only when git is tried. */
export function NoBaseNotice({ series: { key, base, complete }, links }: Props) {
  if (base || !complete) return null;
  return (
    <p class="notice">
      No commit of the linked repository is known that this series applies to. It may be for another tree, or
      need other patches first. If a mail program changed its white space, the{' '}
      <a href={links.repairedMbox(key)} rel="nofollow">
        repaired mbox
      </a>{' '}
      may apply.
    </p>
  );
}

/** The command that fetches an mbox from this site and applies it. */
export function amCommand(url: string, isPrivate: boolean): string {
  return `curl -fsS ${isPrivate ? '-H "Authorization: Bearer $TOKEN" ' : ''}${url} | git am`;
}
