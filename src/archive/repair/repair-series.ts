import { readMailedPatch } from '../../git/repair/mailed.ts';
import { Unrepairable } from '../../git/repair/model.ts';
import type { Repaired, RepairedFile } from '../../git/repair/repair.ts';
import { withStack, type Stack } from '../../git/repair/stack.ts';
import { NO_EXTRAS, toAmMail, type CommitRepair } from '../../patch/am-mail.ts';
import { applicableDiff } from '../../patch/applicable-diff.ts';
import { commitsOf } from '../../patch/commits.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import { BASE_DESCRIPTIONS, describeGuesses } from '../read/landing-phrases.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { loadSeriesToApply } from '../read/downloads.ts';
import { readAnalysis } from '../read/mail.ts';
import { patchesMbox } from '../read/series-mbox.ts';
import {
  onFirstBase,
  pathHints,
  type BaseSource,
  type CandidateBase,
  type RepairRequest,
} from './repair-bases.ts';

export interface SeriesRepair {
  /** The commit that the whole mbox has applied to. */
  base: string;
  baseSource: BaseSource;
  /** The id of the linked repository that has it. */
  repository: number;
  repaired: { messageId: string; files: RepairedFile[] }[];
  mbox: Uint8Array;
}

/** `git am` drops all that is outside the commit message, so one line stays in it, in the form of a maintainer's note. */
const LABEL = '[patchtrail: reconstructed from a damaged mail]';

/** Applies each commit of a mail. Returns their repairs, with null for one that applied as it was sent. */
export async function pushMail(
  db: Database,
  stack: Stack,
  request: RepairRequest,
  candidate: CandidateBase,
): Promise<(Repaired | null)[]> {
  const analysis = await readAnalysis(db, request.row.id);
  const repairs: (Repaired | null)[] = [];
  for (const commit of analysis.patch ? commitsOf(analysis, analysis.patch) : []) {
    const files = commit.sections.flatMap((section) => section.files);
    if (files.length === 0) throw new Unrepairable('it has no diff');
    // git takes some damaged diffs and gives a wrong result, while some damage shows only when git refuses.
    const isIntact =
      files.every(({ damage }) => damage.length === 0) &&
      (await stack.push(Buffer.concat(commit.sections.map(applicableDiff)))) === null;
    repairs.push(
      isIntact
        ? null
        : await stack.pushRepaired(readMailedPatch(commit), await pathHints(db, request, candidate)),
    );
  }
  return repairs;
}

function labelled({ diff, files }: Repaired, { commit, source }: CandidateBase): CommitRepair {
  const notes = [
    'A reconstruction, not the diff as it was sent.',
    `Base of the series: ${commit}, ${BASE_DESCRIPTIONS[source]}.`,
    ...describeGuesses(files),
  ];
  return { diff, label: LABEL, notes: notes.map((line) => `# ${line}`) };
}

/** Gives a series as an mbox for `git am` with its damaged patches repaired, or refuses the whole of it. */
export async function repairSeries(
  store: Store,
  { allTags, ...request }: RepairRequest & { allTags?: boolean },
): Promise<SeriesRepair> {
  const db = store.read;
  const rows = (await loadSeriesToApply(db, request.row)).filter(isCurrentPatch).map(({ row }) => row);
  const [first = request.row] = rows;
  const subject = `the series of <${request.row.message_id}>`;
  const { candidate, repairs } = await onFirstBase(store, { ...request, row: first }, subject, (base) =>
    withStack(base.repository, base.commit, async (stack) => {
      const byMail = new Map<string, (Repaired | null)[]>();
      for (const row of rows) {
        try {
          byMail.set(row.message_id, await pushMail(db, stack, { ...request, row }, base));
        } catch (error) {
          if (error instanceof Unrepairable)
            error.message = `patch ${row.position ?? 1} <${row.message_id}>: ${error.message}`;
          throw error;
        }
      }
      return { candidate: base, repairs: byMail };
    }),
  );

  const format: typeof toAmMail = (analysis, patch, tags, subjectTag) =>
    toAmMail(analysis, patch, tags, subjectTag, {
      ...NO_EXTRAS,
      repairs: repairs.get(analysis.mail.messageId)?.map((repair) => repair && labelled(repair, candidate)),
    });
  const mails: Buffer[] = [];
  for await (const mail of patchesMbox(db, rows, { allTags, format })) mails.push(mail);
  const repaired = [...repairs].flatMap(([messageId, commits]) =>
    commits.some(Boolean) ? { messageId, files: commits.flatMap((repair) => repair?.files ?? []) } : [],
  );
  return {
    base: candidate.commit,
    baseSource: candidate.source,
    repository: candidate.repositoryId,
    repaired,
    mbox: Buffer.concat(mails),
  };
}
