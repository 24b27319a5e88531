import { listHasMail } from '../archive/read/lists.ts';
import { listProjects } from '../archive/read/projects.ts';
import { declareProject, moveSeries, removeProject } from '../archive/tracking/projects.ts';
import { printItems } from '../terminal/listing.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { describeQueues } from './queues.ts';
import { withExistingStore, withStore } from './with-store.ts';

interface Options {
  list?: string;
  json?: boolean;
}

export async function add(
  typed: string,
  options: Options & { list: string; prefix?: string[]; path?: string[] },
): Promise<void> {
  const { list: on, prefix: prefixes = [], path: paths = [] } = options;
  await withStore(async (store) => {
    if (!(await listHasMail(store, on))) warn(`the list "${on}" has no mail yet`);
    const name = await declareProject(store, { list: on, name: typed, prefixes, paths });
    await (options.json
      ? printJson((await listProjects(store.read, on)).find((each) => each.name === name))
      : printLines(`${name} is a project of ${on}.`, `Now: ${await describeQueues(store, on)}.`));
  });
}

export async function list(options: Options): Promise<void> {
  const projects = await withExistingStore((store) => listProjects(store.read, options.list));
  await printItems(projects, options, 'No list has several projects.', (each) => ({
    LIST: each.list,
    NAME: each.name,
    SERIES: each.series,
    OPEN: each.open,
    REPOSITORIES: each.repositories.join(),
    DECLARED: each.declared
      ? [...each.prefixes.map((tag) => `[${tag}]`), ...each.paths].join(' ') || 'yes'
      : '',
  }));
}

export async function remove(name: string, options: Options): Promise<void> {
  await withExistingStore(async (store) => {
    const on = await removeProject(store, name, options.list);
    await printLines(`Removed the project ${name}.`, `Now: ${await describeQueues(store, on)}.`);
  });
}

export async function move(
  messageId: string,
  name: string,
  options: Options & { by: string },
): Promise<void> {
  const moved = await withExistingStore((store) => moveSeries(store, messageId, name, options.by));
  await (options.json
    ? printJson(moved)
    : printLines(
        moved.project === null ? 'The series is in no project.' : `The series is in ${moved.project}.`,
      ));
}
