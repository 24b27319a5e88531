import { readMailedPatch, type MailedPatch } from '../../git/repair/mailed.ts';
import { Ambiguous, Unrepairable } from '../../git/repair/model.ts';
import { repairAgainst, type RepairedFile } from '../../git/repair/repair.ts';
import { withStack } from '../../git/repair/stack.ts';
import { baseName, quotePath } from '../../patch/diff/paths.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { BASE_DESCRIPTIONS, describeGuesses } from '../read/landing-phrases.ts';
import { isCurrentPatch } from '../settle/current-patch.ts';
import { readAnalysis } from '../read/mail.ts';
import { loadSeriesMails } from '../read/series-mbox.ts';
import {
  asRefusal,
  onFirstBase,
  pathHints,
  type BaseSource,
  type CandidateBase,
  type RepairRequest,
} from './repair-bases.ts';
import { pushMail } from './repair-series.ts';

export interface Repair {
  messageId: string;
  reconstruction: true;
  /** The base commit, or null if the files came from the blobs that the diff names, which may be in no single tree. */
  base: string | null;
  baseSource: BaseSource;
  /** The Message-IDs of the earlier patches of its series that were applied to the base first. */
  after: string[];
  files: RepairedFile[];
  /** The repaired diff, after comment lines that git skips. */
  diff: Uint8Array;
}

function labelOf({ messageId, base, baseSource, after, files }: Omit<Repair, 'diff'>): Buffer {
  const label = [
    `A reconstruction of <${quotePath(messageId)}>, not the diff as it was sent.`,
    `Base: ${base ? `${base}, ` : ''}${BASE_DESCRIPTIONS[baseSource]}.`,
    ...after.map((id) => `Applied first: <${quotePath(id)}>`),
    ...describeGuesses(files),
  ];
  return Buffer.from(label.map((line) => `# ${line}\n`).join(''));
}

/** The earlier patches of a series that change this one's files, and those that they build on in turn. */
async function findEarlier(db: Database, row: MessageRow, patch: MailedPatch): Promise<MessageRow[]> {
  if (row.series === null) return [];
  // Damage can take the folders from a path.
  const namesIn = (files: { path: string; oldPath: string | null }[]) =>
    files.flatMap(({ path, oldPath }) => [baseName(path), baseName(oldPath ?? path)]);
  const names = new Set(namesIn(patch.files.map(({ diff }) => diff)));
  const earlier: MessageRow[] = [];
  for (const { row: other } of (await loadSeriesMails(db, row)).filter(isCurrentPatch).reverse()) {
    if ((other.position ?? 0) >= (row.position ?? 0)) continue;
    const changed = namesIn((await readAnalysis(db, other.id)).sections.flatMap(({ files }) => files));
    if (!changed.some((name) => names.has(name))) continue;
    earlier.unshift(other);
    for (const name of changed) names.add(name);
  }
  return earlier;
}

async function repairOn(
  db: Database,
  request: RepairRequest,
  patch: MailedPatch,
  earlier: MessageRow[],
  candidate: CandidateBase,
) {
  const { repository, commit, source } = candidate;
  const options = { ...(await pathHints(db, request, candidate)), prefersBlobs: source !== 'given' };
  const alone = async () => ({
    ...(await repairAgainst(patch, { ...options, repository, tree: await repository.listFiles(commit) })),
    after: [],
  });
  const afterEarlier = () =>
    withStack(repository, commit, async (stack) => {
      const after: string[] = [];
      for (const row of earlier) {
        try {
          await pushMail(db, stack, { ...request, row }, candidate);
          after.push(row.message_id);
        } catch (error) {
          // It may be in the base already. If not, and it is needed, the patch itself will not fit.
          if (!(error instanceof Unrepairable)) throw error;
        }
      }
      return { ...(await stack.repair(patch, options)), after };
    });
  if (earlier.length === 0) return alone();
  // A commit that was given, or that the patch landed on, is likely to have the earlier patches.
  const [first, second] =
    source === 'given' || source === 'landing' ? [alone, afterEarlier] : [afterEarlier, alone];
  return first().catch((error: unknown) => {
    if (!(error instanceof Unrepairable) || error instanceof Ambiguous) throw error;
    return second();
  });
}

async function readDamaged(db: Database, row: MessageRow): Promise<MailedPatch> {
  const patch = readMailedPatch(await readAnalysis(db, row.id));
  if (patch.files.length === 0) throw new Unrepairable('it has no diff');
  return patch;
}

/** Reconstructs a mail's diff against the files that it was made from. The stored mail stays as it is. */
export async function repairPatch(store: Store, request: RepairRequest): Promise<Repair> {
  const db = store.read;
  const { row } = request;
  const subject = `<${row.message_id}>`;
  const patch = await readDamaged(db, row).catch((error: unknown) => {
    throw asRefusal(subject, error);
  });
  const earlier = await findEarlier(db, row, patch);
  return onFirstBase(store, request, subject, async (candidate) => {
    const { diff, files, isOffTree, after } = await repairOn(db, request, patch, earlier, candidate);
    const found = isOffTree
      ? ({ base: null, baseSource: 'blobs' } as const)
      : { base: candidate.commit, baseSource: candidate.source };
    const repair = { messageId: row.message_id, reconstruction: true as const, ...found, after, files };
    return { ...repair, diff: Buffer.concat([labelOf(repair), diff]) };
  });
}
