// Finds the base of a series. docs/landing.md gives the rules in words.
import { findBase } from '../../git/bases/find-base.ts';
import { BASE_EVIDENCE, type BaseEvidence } from '../../git/bases/model.ts';
import type { BaseResult } from '../../store/bases/schema.ts';
import { bit, type MessageRow } from '../../store/schema.ts';
import { checkTips, holdersOf, NOT_KNOWN } from './check-tips.ts';
import { baseOf, type Base } from '../settle/base-fields.ts';
import type { Task } from './task.ts';
import type { Workbench } from './workbench.ts';
import { NO_RESULT } from '../../store/bases/bases.ts';
import { makeRef } from './make-ref.ts';
import { findRespaced } from './respaced.ts';

async function searchAll(benches: Workbench[], patches: MessageRow[]) {
  const searches = [];
  for (const bench of benches) searches.push({ ...(await bench.searchFor(patches)), bench });
  return searches;
}

type Searches = Awaited<ReturnType<typeof searchAll>>;

async function chooseBase(
  searches: Searches,
  kinds: readonly BaseEvidence[],
  needs: string[],
): Promise<Base | null> {
  const named = searches.filter(({ bench }) => bench.isNamed);
  const found =
    (await findBase(searches, kinds.slice(0, 1))) ??
    (await findBase(named, kinds.slice(1))) ??
    (await findBase(
      searches.filter((search) => !named.includes(search)),
      kinds.slice(1),
    ));
  if (!found) return null;
  const { commit, evidence } = found;
  // Two linked refs may share a repository, and then only one of them may have a declared commit.
  const [holder = found.search.bench] =
    evidence === 'declared'
      ? await holdersOf(
          commit,
          searches.map(({ bench }) => bench),
        )
      : [];
  return { commit, evidence, repository: holder.link.id, ref: holder.link.ref, needs };
}

/** What is stored of a series, and the ids of the patches whose tabs became spaces. */
export type Outcome = BaseResult & { respaced: number[] };

/** A branch moves far more often than a series changes, so its commits are made again only if they would differ. */
async function keptRef(task: Task, base: Base, benches: Workbench[], before: BaseResult | undefined) {
  const isSame =
    before?.inputs === task.inputs &&
    before.trailers === task.trailers &&
    before.base === JSON.stringify(base);
  const bench = benches.find(({ link }) => link.id === base.repository);
  const isKept =
    isSame &&
    before.head &&
    (await bench?.branch.contains(base.commit)) &&
    (await bench?.ours.use(before.head));
  return isKept ? { head: before.head, commits: before.commits } : undefined;
}

/** A base that was found from the same inputs is kept, unless the declared one has arrived since. */
export async function workOut(
  task: Task,
  benches: Workbench[],
  before: BaseResult | undefined,
): Promise<Outcome> {
  const stored = before?.inputs === task.inputs ? baseOf(before) : null;
  // A declared base may be on a branch that is not linked, whose rewriting no sync notices.
  const kept = stored?.evidence === 'declared' ? null : stored;
  const kinds = BASE_EVIDENCE.slice(0, kept ? 1 : undefined);
  const needs = [...new Set(task.needed.map(({ series }) => series))];
  const searches = await searchAll(benches, [...task.needed.map(({ row }) => row), ...task.patches]);
  let base = (await chooseBase(searches, kinds, needs)) ?? kept;
  // What it depends on may be in the branch in a form that no patch matches.
  if (!base && needs.length > 0) base = await chooseBase(await searchAll(benches, task.patches), kinds, []);

  const { applies, conflict, remaining } =
    base && task.members.is_open ? await checkTips(task, base, benches) : NOT_KNOWN;
  const { declared = [], paths = [] } = searches[0] ?? {};
  return {
    ...NO_RESULT,
    inputs: task.inputs,
    base: base && JSON.stringify(base),
    hash: base?.commit ?? null,
    repository: base?.repository ?? null,
    awaits_declared: bit(
      declared.length > 0 && base?.evidence !== 'declared' && !(await hasAny(declared, benches)),
    ),
    has_dependencies: bit(task.hasDependencies),
    paths: JSON.stringify(paths),
    applies: applies === null ? null : bit(applies),
    conflict: conflict && JSON.stringify(conflict),
    remaining: remaining && JSON.stringify(remaining),
    trailers: task.trailers,
    ...(base && ((await keptRef(task, base, benches, before)) ?? (await makeRef(task, base, benches)))),
    respaced: base ? [] : await findRespaced(searches, task.patches),
  };
}

async function hasAny(ids: string[], benches: Workbench[]): Promise<boolean> {
  const commits = await Promise.all(benches.flatMap(({ branch }) => ids.map((id) => branch.findCommit(id))));
  return commits.some(Boolean);
}
