import type { SeriesRecord } from '../../archive/read/series-record.ts';
import { findFilters, toggleFilter } from './filters.ts';
import type { Links } from '../links.ts';
import { Choice, PostForm, useMayTriage } from './triage/forms.tsx';
import { PATHS } from './triage/viewer.ts';

export const projectQueue = (links: Links, project: string) =>
  links.search({ view: 'queue', q: `project:${project}` });

/** A tab for each project's queue. The rest of the query stays. */
export function ProjectTabs({ links, projects, q }: { links: Links; projects: string[]; q: string }) {
  if (projects.length === 0) return null;
  const { value: chosen, rest = q } = findFilters(q).find(({ field }) => field === 'project') ?? {};
  const tab = (label: string, query: string, isCurrent: boolean) => (
    <a
      href={query ? links.search({ view: 'queue', q: query }) : links.root}
      aria-current={isCurrent || undefined}
    >
      {label}
    </a>
  );
  return (
    <nav class="chips" aria-label="Projects">
      {tab('All projects', rest, chosen === undefined)}
      {projects.map((name) => tab(name, toggleTo(rest, name), name === chosen?.toLowerCase()))}
    </nav>
  );
}

const toggleTo = (q: string, project: string) => toggleFilter(q, `project:${project}`).q;

export function MoveForm({ series, projects }: { series: SeriesRecord; projects: string[] }) {
  const { key: id, project, cover, patches } = series;
  if (!useMayTriage((cover ?? patches[0])?.lists) || projects.length === 0) return null;
  const options = [...projects.map((name) => [name]), ['auto', '(by the rules)']];
  return (
    <PostForm action={PATHS.move} values={{ series: [id] }} class="triage" aria-label="Move">
      <Choice label="Project" name="project" value={project ?? 'auto'} options={options} />
      <button>Move</button>
    </PostForm>
  );
}
