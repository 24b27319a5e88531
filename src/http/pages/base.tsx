// Where a series applies, and what is in its way.
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import type { Base } from '../../archive/settle/base-fields.ts';
import type { Links } from '../links.ts';
import { CommitId } from './commit-id.tsx';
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

function Conflicting({ series: { conflict, patches }, links }: Props) {
  if (!conflict) return null;
  const { patch, file, files = [file], ref, commit, title, date, merges } = conflict;
  const position =
    patches.length > 1 && patches.find(({ messageId }) => messageId === patch)?.series?.position;
  const isOwn = patches.some(({ messageId }) => messageId === patch);
  return (
    <Field name="Still applies">
      No.{' '}
      <a href={links.mail(patch)}>
        {position ? `Patch ${position}` : isOwn ? 'The patch' : 'A patch that it needs'}
      </a>{' '}
      fails in{' '}
      {files.map((path, at) => [at > 0 && (at < files.length - 1 ? ', ' : ' and '), <code>{path}</code>])} on{' '}
      {nameBranch(ref)} since commit <CommitId id={commit} /> (“{title}”) of <DateTime date={date} />.
      {merges && ' A three-way merge resolves that.'}
    </Field>
  );
}

export function BaseFields({ series, links }: Props) {
  const { base, applies, remaining } = series;
  return (
    base && (
      <>
        <Field name="Base">
          <CommitId id={base.commit} />
          {base.ref !== 'HEAD' && [' on ', nameBranch(base.ref)]}
          {base.needs.length > 0 && ', with its dependencies'}{' '}
          <span class="quiet">{EVIDENCE_DESCRIPTIONS[base.evidence]}</span>
        </Field>
        {applies && (
          <Field name="Still applies">
            Yes{remaining && [', ', <a href="#remaining">what is left of it</a>, ' does']}
          </Field>
        )}
        <Conflicting series={series} links={links} />
      </>
    )
  );
}
