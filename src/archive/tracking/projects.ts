// Projects that an operator declares, and series that a maintainer moves. Both outrank what is worked out.
import type { Store } from '../../store/dialect/dialect.ts';
import { loadLists } from '../../store/index/messages.ts';
import {
  countBySigns,
  deleteDeclaredProject,
  saveDeclaredProject,
  type DeclaredProject,
} from '../../store/projects/projects.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { AUTO, parseProjectName } from '../phrases/project.ts';
import { toIso } from '../phrases/time.ts';
import { requireMail } from '../read/mail.ts';
import { listProjects, loadProjectsOf } from '../read/projects.ts';
import { toCounted } from '../settle/projects.ts';
import { HISTORY, inTransaction } from '../transaction.ts';
import { inAction, nameOf, Unstored, type ActionOptions, type Actor } from './action.ts';
import { carryOut, markMails, planAnnotation, type AnnotationKind } from './annotate.ts';
import { findRepeated, requireNothingUnseen } from './conflicts.ts';
import { parsePath, settleList } from './whole-list.ts';
import { requireName } from './validate.ts';

/** People write a tag as it stands in a subject. */
function parsePrefix(typed: string): string {
  const prefix = typed.toLowerCase().replace(/^\s*\[?\s*(?:patch\s+)?|\s*\]?\s*$/g, '');
  if (!/^[^\s,:;[\]\p{Cc}]{1,100}$/u.test(prefix))
    throw new BadInput(`expected one word of a subject's tag, such as rdma-core, got "${typed}"`);
  return prefix;
}

/** Declares a project, or gives one other prefixes and paths. */
export async function declareProject(store: Store, { list, ...typed }: DeclaredProject): Promise<string> {
  const name = parseProjectName(typed.name);
  const prefixes = [...new Set(typed.prefixes.map(parsePrefix))];
  const paths = [...new Set(typed.paths.map(parsePath))];
  await inTransaction(
    store,
    async (tx) => {
      await saveDeclaredProject(tx.db, { list, name, prefixes, paths });
      await settleList(tx, list);
    },
    HISTORY,
  );
  return name;
}

/** Moves alone would keep up a project that nobody can remove. */
async function requireNoneLeftByMoves(db: Database, list: string, name: string): Promise<void> {
  const left = (await countBySigns(db, list))
    .map(({ signs, project, count }) => ({ project, ...toCounted(signs, count) }))
    .filter(({ project, declared }) => (declared ?? project) === name);
  if (left.length > 0 && left.every(({ declared }) => declared === name))
    throw new BadInput(
      `series were moved to "${name}"; find them with "project:${name}", and return each with "patchtrail project move ID auto"`,
    );
}

/** Without a list, the name must be that of one declared project. Returns its list. */
export function removeProject(store: Store, typed: string, list?: string): Promise<string> {
  const name = parseProjectName(typed);
  return inTransaction(
    store,
    async (tx) => {
      const named = (await listProjects(tx.db, list)).filter((each) => each.name === name);
      const [project, other] = named.filter(({ declared }) => declared);
      if (other) throw new BadInput(`several lists have a project "${name}"; name one with --list`);
      if (!project)
        throw new NotFound(
          named.length > 0
            ? `the project "${name}" was not declared, but worked out from the mail and the repositories`
            : `there is no project "${name}"; "patchtrail project list" shows them`,
        );
      await deleteDeclaredProject(tx.db, project.list, name);
      await settleList(tx, project.list);
      await requireNoneLeftByMoves(tx.db, project.list, name);
      return project.list;
    },
    HISTORY,
  );
}

export const MOVE: AnnotationKind<'moves', string, { project: string | null; by: string; date: string }> = {
  name: 'move',
  table: 'moves',
  parse: (project) => ({ project: project === AUTO ? null : parseProjectName(project) }),
  apply: markMails,
  revert: markMails,
  isIndivisible: () => true,
  describe: ({ project }) => ({
    text: project === null ? 'left the project to the rules' : `moved it to the project ${project}`,
    note: null,
  }),
  toRecord: ({ project, actor, created }) => ({ project, by: actor, date: toIso(created) }),
};

/** Moves the series that a mail is in to another project of its list, and returns the project that it then has. */
export function moveSeries(
  store: Store,
  messageId: string,
  typed: string,
  by: Actor,
  options: ActionOptions = {},
) {
  requireName('the name of the person who moves the series', nameOf(by));
  return inAction(store, by, options, async (action) => {
    const { db } = action;
    const { series, message_id } = await requireMail(db, messageId);
    if (series === null) throw new BadInput(`expected a mail of a series, but <${message_id}> is in none`);
    const plan = await planAnnotation(action, MOVE, [{ messageId, wholeSeries: true }], typed);
    const lists = (await loadLists(db, [series])).map(({ list }) => list);
    const names = (await listProjects(db)).flatMap(({ list, name }) => (lists.includes(list) ? name : []));
    const { project } = plan.value;
    if (project !== null && !names.includes(project))
      throw new BadInput(
        `${lists.join(', ')} has no project "${project}"; it has ${names.join(', ') || 'none'}, and "patchtrail project add" declares one`,
      );
    const result = async () => ({ project: (await loadProjectsOf(db, [series])).get(series) ?? null });
    const repeated = await findRepeated(action, [plan]);
    await requireNothingUnseen(action, [MOVE], plan.named, repeated);
    if (repeated) throw new Unstored(await result(), repeated);
    await carryOut(action, plan);
    return result();
  });
}
