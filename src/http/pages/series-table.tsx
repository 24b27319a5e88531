import { PARTY_HEADINGS } from '../../archive/read/series-phrases.ts';
import type { Reviewer } from '../../archive/read/series-summary.ts';
import type { TriageRow } from '../../archive/search/triage-rows.ts';
import type { Links } from '../links.ts';
import { Age, Badge, CheckSummaryBadge, DateTime, NO_SUBJECT, PersonLink } from './components.tsx';
import { RowCheckbox, useMayTriage } from './triage/forms.tsx';
import { Delegate } from './triage/panel.tsx';

/** More names than this would make the row taller than its title. */
const MAX_REVIEWERS = 2;

interface TableProps {
  rows: TriageRow[];
  links: Links;
  /** Names each row's turn, for a table that mixes turns. */
  showsTurn?: boolean;
  /** For a page with a `RowsForm`. Only those who may triage see them. */
  hasCheckboxes?: boolean;
}

function Reviewers({ reviewers, links }: { reviewers: Reviewer[]; links: Links }) {
  const others = reviewers.slice(MAX_REVIEWERS).map(({ name, email }) => name ?? email);
  return (
    <>
      {reviewers.slice(0, MAX_REVIEWERS).map((reviewer, at) => (
        <span class="reviewer">
          <span class="tally">
            {reviewer.roles.map((role) => (
              <abbr class={role === 'Nacked-by' ? 'nacked' : undefined} title={role}>
                {role.charAt(0)}
              </abbr>
            ))}
          </span>
          <PersonLink person={reviewer} links={links} />
          {at === MAX_REVIEWERS - 1 && others.length > 0 && (
            <abbr title={others.join(', ')}>+{others.length}</abbr>
          )}
        </span>
      ))}
    </>
  );
}

function Size({ series: { complete, patchCount, total, landedCount } }: { series: TriageRow }) {
  return (
    <>
      {complete ? patchCount : `${patchCount}/${total}`}
      <span class="unit">{complete && patchCount === 1 ? ' patch' : ' patches'}</span>
      {landedCount > 0 && <small class="plus"> {landedCount} landed</small>}
    </>
  );
}

function Row({ series, links, showsTurn, hasCheckboxes }: Omit<TableProps, 'rows'> & { series: TriageRow }) {
  const { key, version, prefixes, waiting, state } = series;
  const isSingle = !series.hasCover && series.patchCount === 1 && series.complete;
  return (
    <tr>
      {hasCheckboxes && (
        <td class="lead">
          <RowCheckbox of="series" id={key} title={series.title} lists={series.lists} />
        </td>
      )}
      <td class="title">
        <a href={isSingle ? links.mail(key) : links.series(key)}>{series.title || NO_SUBJECT}</a>{' '}
        <small class="quiet">{[...(version === 1 ? [] : [`v${version}`]), ...prefixes].join(' ')}</small>{' '}
        {series.isSuspect && <Badge>suspect</Badge>}
        {state !== 'new' && <Badge>{state}</Badge>}
        {series.delegates.map((delegate) => [' ', <Delegate delegate={delegate} links={links} />])}
        <span class="byline">
          <PersonLink person={series.from} links={links} />
          {waiting && [
            ' · ',
            showsTurn && `${PARTY_HEADINGS[waiting.on]}: `,
            <a class="reason" href={links.mail(waiting.source || key)}>
              {waiting.reason}
            </a>,
          ]}
        </span>
      </td>
      <td class={series.complete ? 'size' : 'size lacking'}>
        <Size series={series} />
      </td>
      <td class="reviewers">
        <Reviewers reviewers={series.reviewers} links={links} />
      </td>
      <td class="checks">
        <CheckSummaryBadge summary={series.checkSummary} />
      </td>
      <td class="age">{waiting ? <Age date={waiting.since} /> : <DateTime date={series.date} />}</td>
    </tr>
  );
}

/** An open series shows why and how long it has waited, and a closed one its state and date. */
export function SeriesTable({ rows, ...props }: TableProps) {
  const hasCheckboxes = useMayTriage() && props.hasCheckboxes;
  return (
    <table class="series">
      <thead>
        <tr>
          {hasCheckboxes && (
            <th class="lead">
              <span class="unseen">Select</span>
            </th>
          )}
          <th>Series</th>
          <th class="size">Patches</th>
          <th class="reviewers">Reviewers</th>
          <th class="checks">Checks</th>
          <th class="age">{rows.every(({ waiting }) => waiting) ? 'Waiting' : 'Age'}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((series) => (
          <Row series={series} {...props} hasCheckboxes={hasCheckboxes} />
        ))}
      </tbody>
    </table>
  );
}
