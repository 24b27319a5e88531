// The remarks on a series, one line each. Only the patches that have open ones are unfolded.
import { groups } from 'd3-array';
import { formatCount } from '../../archive/phrases/count.ts';
import { MARKS, type SeriesRemark, type SeriesRemarks } from '../../archive/read/series-remarks.ts';
import type { Links } from '../links.ts';
import { Badge, NO_SUBJECT } from './components.tsx';
import { Remark } from './remarks.tsx';
import { describeMark } from '../../archive/read/remark-lines.ts';

/** More than a wide line can show. */
const GIST_LENGTH = 160;
/** With more open remarks than this, the list starts as a line for each patch. */
const MAX_UNFOLDED = 30;

const countOpen = (remarks: SeriesRemark[]) => remarks.filter(({ mark }) => mark === 'open').length;

function describeMarks(remarks: SeriesRemark[]): string {
  return MARKS.flatMap((wanted) => {
    const { length } = remarks.filter(({ mark }) => mark === wanted);
    return length > 0 ? `${length} ${wanted}` : [];
  }).join(', ');
}

function describePlace({ topic, path, oldLine, newLine, on }: SeriesRemark): string {
  if (path === null)
    return on.position === 0 ? 'cover' : topic === 'message' ? 'commit message' : 'whole patch';
  const line = newLine ?? oldLine;
  return `${path.split('/').at(-1)}${line === null ? '' : `:${line}`}`;
}

export function Exchange({
  remark,
  links,
  isOpen,
}: {
  remark: SeriesRemark;
  links: Links;
  isOpen?: boolean;
}) {
  const { mark, changedIn, on, from, text, quote, replies } = remark;
  return (
    <details class="exchange" open={isOpen}>
      <summary>
        <Badge tone={mark}>{describeMark(remark)}</Badge>{' '}
        <span class="quiet" title={remark.path ?? undefined}>
          <bdi>{describePlace(remark)}</bdi>
        </span>{' '}
        <span class="gist">
          <bdi>{text.slice(0, GIST_LENGTH)}</bdi> <bdi class="quiet">— {from.name ?? from.email}</bdi>
        </span>
      </summary>
      <div class="remarks">
        {quote.length > 0 && <blockquote class="quoted">{quote.join('\n')}</blockquote>}
        {[remark, ...replies].map((each) => (
          <Remark remark={each} links={links} />
        ))}
      </div>
      <p class="actions">
        <a href={links.mail(on.messageId)}>{on.position === 0 ? 'The cover' : 'The patch'}</a>
        {changedIn && (
          <a href={links.comparison(on.messageId, changedIn.key)}>
            {changedIn.patch === null ? `v${changedIn.version} dropped the patch` : 'See what changed'}
          </a>
        )}
      </p>
    </details>
  );
}

interface GroupsProps {
  links: Links;
  remarks: SeriesRemark[];
  /** The version of the series that is shown, if the remarks are on it. */
  version?: number;
}

function ByPatch({ links, remarks, version }: GroupsProps) {
  const isShort = countOpen(remarks) <= MAX_UNFOLDED;
  return (
    <>
      {groups(remarks, ({ on }) => on.messageId).map(([, own]) => {
        const { title = '', position, landed, version: ownVersion } = own[0]?.on ?? {};
        const inOrder = own.toSorted((a, b) => MARKS.indexOf(a.mark) - MARKS.indexOf(b.mark));
        return (
          <details class="remarked" open={isShort && !landed && countOpen(own) > 0}>
            <summary>
              {ownVersion !== version && `v${ownVersion}, `}
              {position === 0 ? 'Cover' : `Patch ${position}`}: <bdi>{title || NO_SUBJECT}</bdi>{' '}
              <span class="quiet">
                · {describeMarks(own)}
                {landed && ' · it has landed'}
              </span>
            </summary>
            {inOrder.map((remark) => (
              <Exchange remark={remark} links={links} />
            ))}
          </details>
        );
      })}
    </>
  );
}

export function RemarkList({
  links,
  remarks,
  version,
}: {
  links: Links;
  remarks: SeriesRemarks;
  version: number;
}) {
  const { items, earlier, complete } = remarks;
  if (items.length + earlier.length === 0 && complete) return null;
  const untouched = earlier.filter((remark) => remark.untouched);
  return (
    <section id="remarks">
      <h2>Remarks</h2>
      {!complete && (
        <p class="notice">
          This series, its discussion or its history is too long to read in full. Remarks may be missing here,
          or be marked as open although they were dealt with. The{' '}
          <a href={links.thread(remarks.key)}>thread</a> has everything that was said.
        </p>
      )}
      <p class="quiet">
        {items.length > 0
          ? `Reviewers made ${formatCount(items.length, 'remark')} on this revision: ${describeMarks(items)}.`
          : 'Reviewers made no remarks on this revision.'}
        {earlier.length > 0 &&
          ` Of ${formatCount(earlier.length, 'remark')} on earlier revisions, it leaves ${untouched.length || 'none'} untouched.`}
      </p>
      <ByPatch links={links} remarks={items} version={version} />
      {untouched.length > 0 && [
        <h3>Left untouched from earlier revisions</h3>,
        <ByPatch links={links} remarks={untouched} />,
      ]}
    </section>
  );
}

/** How many remarks a patch has, with those that it has left untouched from earlier revisions. */
export function RemarkTally({
  remarks: { items, earlier },
  patch,
}: {
  remarks: SeriesRemarks;
  patch: string;
}) {
  const own = [
    ...items.filter(({ on }) => on.messageId === patch),
    ...earlier.filter(({ untouched, current }) => untouched && current === patch),
  ];
  if (own.length === 0) return null;
  const open = countOpen(own);
  return (
    <a class="remark-tally" href="#remarks">
      {formatCount(own.length, 'remark')}
      {open > 0 && `, ${open} open`}
    </a>
  );
}
