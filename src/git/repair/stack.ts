// Patches applied one on another, so that each is repaired against the files that its author had.
import { withScratch, type Scratch } from '../apply.ts';
import type { Repository } from '../repository.ts';
import type { Base } from './locate.ts';
import type { MailedPatch } from './mailed.ts';
import { Unrepairable } from './model.ts';
import { repairAgainst, type Repaired } from './repair.ts';

export type RepairOptions = Omit<Base, 'repository' | 'tree'>;

export class Stack {
  constructor(
    private readonly scratch: Scratch,
    private tree: string,
  ) {}

  /** Puts a diff on top and returns null, or leaves the stack as it is and returns why git refuses the diff. */
  async push(diff: Buffer): Promise<string | null> {
    const failure = await this.scratch.apply(this.tree, [await this.scratch.readDiff(diff)]);
    if (!failure) this.tree = await this.scratch.writeTree();
    return failure && (failure.paths[0] ? `it does not apply to ${failure.paths[0]}` : 'it does not apply');
  }

  async repair(patch: MailedPatch, options: RepairOptions): Promise<Repaired> {
    const { repository } = this.scratch;
    return repairAgainst(patch, { ...options, repository, tree: await repository.listFiles(this.tree) });
  }

  async pushRepaired(patch: MailedPatch, options: Omit<RepairOptions, 'prefersBlobs'>): Promise<Repaired> {
    // A repair against other blobs than those on top could not be pushed.
    const repaired = await this.repair(patch, { ...options, prefersBlobs: false });
    const refusal = await this.push(repaired.diff);
    if (refusal) throw new Unrepairable(refusal);
    return repaired;
  }
}

export function withStack<Result>(
  repository: Repository,
  commit: string,
  work: (stack: Stack) => Promise<Result>,
): Promise<Result> {
  return withScratch(repository, (scratch) => work(new Stack(scratch, commit)));
}
