import { formatCount } from '../../archive/phrases/count.ts';
import type { SeriesOutline } from '../../archive/read/series-outline.ts';
import type { Dependency, SeriesLink } from '../../archive/references/dependencies.ts';
import type { Links } from '../links.ts';
import { Badge, NO_SUBJECT, PersonLink } from './components.tsx';
import { Field } from './standing.tsx';

const PROBLEM_NAMES = {
  missing: 'missing',
  incomplete: 'incomplete',
  cycle: 'cycle',
  'too-many': 'too many',
};

function SeriesName({ series: { key, title, version, from }, links }: { series: SeriesLink; links: Links }) {
  return (
    <>
      <a href={links.series(key)}>
        <bdi>{title || NO_SUBJECT}</bdi>
      </a>{' '}
      · v{version} · <PersonLink person={from} links={links} />
    </>
  );
}

function DependencyItem({ dependency, links }: { dependency: Dependency; links: Links }) {
  const { patches, landed, newerRevision } = dependency;
  const landedCount = patches.filter(({ commit }) => commit).length;
  return (
    <li>
      <SeriesName series={dependency} links={links} />{' '}
      <span class="quiet">
        · {formatCount(patches.length, 'patch', 'patches')}
        {!landed && landedCount > 0 && `, ${landedCount} landed`}
      </span>{' '}
      {landed && <Badge tone="accepted">landed</Badge>}
      {newerRevision && [' · ', <a href={links.series(newerRevision)}>has a newer revision</a>]}
    </li>
  );
}

export function Dependencies({ series, links }: { series: SeriesOutline; links: Links }) {
  const { dependencies, dependencyProblems: problems, neededBy } = series;
  const canDownload =
    !problems.some(({ blocksMbox }) => blocksMbox) &&
    series.patches.length > 0 &&
    dependencies.some(({ landed }) => !landed);
  return (
    <>
      {dependencies.length + problems.length > 0 && (
        <Field name="Depends on">
          <ul class="plain">
            {dependencies.map((dependency) => (
              <DependencyItem dependency={dependency} links={links} />
            ))}
            {problems.map(({ code, message }) => (
              <li>
                <Badge tone="damaged">{PROBLEM_NAMES[code]}</Badge> {message}
              </li>
            ))}
            {canDownload && (
              <li>
                <a href={links.seriesMbox(series.key, { dependencies: true })}>mbox with dependencies</a>
              </li>
            )}
          </ul>
        </Field>
      )}
      {neededBy.length > 0 && (
        <Field name="Needed by">
          <ul class="plain">
            {neededBy.map((dependent) => (
              <li>
                <SeriesName series={dependent} links={links} />
              </li>
            ))}
            <li class="quiet">
              Each of these says that it needs this series, which is only its sender's claim.
              {series.hasMoreNeededBy && ' More series say so.'}
            </li>
          </ul>
        </Field>
      )}
    </>
  );
}
