import { commitMails } from '../../git/refs/commit-mails.ts';
import { NO_REF } from '../../store/bases/bases.ts';
import type { BaseResult } from '../../store/bases/schema.ts';
import type { Base } from '../settle/base-fields.ts';
import { isPublished } from '../settle/published.ts';
import type { AppliedPatch } from '../settle/series-ref.ts';
import type { Task } from './task.ts';
import type { Workbench } from './workbench.ts';

/** Commits a series on its base, and keeps the commits for those who fetch them. */
export async function makeRef(
  task: Task,
  base: Base,
  benches: Workbench[],
): Promise<Pick<BaseResult, 'head' | 'commits'> & { trailers?: null }> {
  const bench = benches.find(({ link }) => link.id === base.repository);
  // A stranger can declare a base that is on a branch which is not linked.
  if (!bench || !isPublished(bench.link) || !(await bench.branch.contains(base.commit))) return NO_REF;
  const needed = base.needs.length > 0 ? task.needed.map(({ row }) => row) : [];
  const stack = await bench.stackOf([...needed, ...task.patches]);
  const commits = await commitMails(bench.branch.scratch, base.commit, stack);
  const head = commits?.at(-1);
  if (!commits || !head) return NO_REF;
  // The base holds all the same. Without `trailers`, the ref is tried again when it is asked for.
  if (!(await bench.ours.save(bench.branch.scratch, base.commit, head))) return { ...NO_REF, trailers: null };
  const applied = commits.map((commit, at): AppliedPatch => [stack.owners[at]?.message_id ?? '', commit]);
  return { head, commits: JSON.stringify(applied) };
}
