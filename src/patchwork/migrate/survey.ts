// Lists a project before anything is written, so that a wrong name or an unknown state costs nothing.
import { rollup } from 'd3-array';
import Type, { type Static } from 'typebox';
import { STATES, type State } from '../../query/tree.ts';
import { BadInput } from '../../archive/errors.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import { Cover, Patch, Project } from './answers.ts';
import { Refusal, type PatchworkClient } from './client.ts';
import type { MigrationObserver, Survey } from './migration.ts';
import { toMessageId } from './rebuild-mail.ts';

const NAMES_IN_ERROR = 20;

/** Patchwork shows a state as "Needs ACK", and its API as "needs-ack". */
const toSlug = (state: string) => state.trim().toLowerCase().replace(/\s+/g, '-');
const asState = (slug: string) => STATES.find((state) => state === slug);

/** Reads pairs such as "queued=awaiting-upstream". Several may be joined with commas. */
export function parseStateMap(typed: string[]): Map<string, State> {
  const pairs = typed.flatMap((each) => each.split(/(?<==[^,=]*),/)).filter((pair) => pair.trim() !== '');
  return new Map(
    pairs.map((pair) => {
      const [, theirs, ours = ''] = /^(.*\S.*)=(.*)$/.exec(pair) ?? [];
      const state = asState(toSlug(ours));
      if (theirs === undefined || state === undefined)
        throw new BadInput(`expected THEIRS=OURS, where OURS is one of ${STATES.join(', ')}; got "${pair}"`);
      return [toSlug(theirs), state];
    }),
  );
}

async function findProject(client: PatchworkClient, name: string): Promise<Project> {
  try {
    return await client.get(`projects/${encodeURIComponent(name)}/`, Project);
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  }
  const names = [];
  for await (const page of client.pages('projects/', Type.Array(Project))) {
    const alike = page.find((each) =>
      [each.link_name, each.name].some((own) => toSlug(own ?? '') === toSlug(name)),
    );
    if (alike) return client.get(`projects/${alike.id}/`, Project);
    names.push(...page.map(({ link_name }) => link_name));
  }
  const some = names.slice(0, NAMES_IN_ERROR).join(', ') + (names.length > NAMES_IN_ERROR ? ' and more' : '');
  throw new BadInput(`${client.api.href} has no project "${name}"; it has ${some || 'none'}`);
}

function refuseStates(unknown: string[]): never {
  const counts = [
    ...rollup(
      unknown,
      ({ length }) => length,
      (state) => state,
    ),
  ];
  const named = counts.map(([state, count]) => `"${state}" (${formatCount(count, 'patch', 'patches')})`);
  throw new BadInput(
    `the project has states that patchtrail lacks: ${named.join(', ')}. Nothing was changed. ` +
      `Add ${counts.map(([state]) => `--map-state ${state}=STATE`).join(' ')}, where STATE is one of ${STATES.join(', ')}`,
  );
}

export async function surveyProject(
  client: PatchworkClient,
  name: string,
  stateMap: Map<string, State>,
  observer: MigrationObserver,
): Promise<Survey> {
  const project = await findProject(client, name);
  let listed = 0;
  async function listAll<Schema extends typeof Cover | typeof Patch>(path: string, schema: Schema) {
    // In this order, mail that arrives meanwhile does not shift the pages.
    const filters = { project: String(project.id), order: 'id' };
    const items = new Map<number, Static<Schema> & { messageId: string }>();
    for await (const page of client.pages(path, Type.Array(schema), filters)) {
      const before = items.size;
      for (const item of page as (Static<Schema> & Cover)[])
        items.set(item.id, { ...item, messageId: toMessageId(item.msgid) });
      if (page.length > 0 && items.size === before)
        throw new Refusal(`a page of ${path} only repeats earlier ones`);
      observer.progressed?.('list', (listed += page.length), null);
    }
    return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
  }

  const unknown: string[] = [];
  const patches = (await listAll('patches/', Patch)).flatMap((patch) => {
    const slug = toSlug(patch.state ?? 'new');
    const ourState = stateMap.get(slug) ?? asState(slug);
    if (!ourState) unknown.push(slug);
    return ourState ? { ...patch, ourState } : [];
  });
  if (unknown.length > 0) refuseStates(unknown);
  return { project, patches, covers: await listAll('covers/', Cover) };
}
