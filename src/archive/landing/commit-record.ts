import type { Person } from '../../mail/person.ts';
import { COMMIT_ID } from '../../query/reference.ts';
import { findByMessageIds, loadMails } from '../../store/index/messages.ts';
import { findCommits, findReverts } from '../../store/landing/commits.ts';
import { loadMatches } from '../../store/landing/matches.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { parseFingerprint } from '../parse/parse-fingerprint.ts';
import { toIso } from '../phrases/time.ts';
import { requireMail } from '../read/mail.ts';
import { loadMailsInOrder, summarise, type Summary } from '../read/records.ts';
import { readRevisions } from '../read/series-record.ts';

/** A commit, and where it was discussed. */
export interface CommitRecord {
  commit: string;
  title: string;
  author: Person;
  date: string;
  revertedBy: string | null;
  /** The patch that the commit was made from, or null if none is known. */
  patch: Summary | null;
  /** Every revision of that patch, itself included, oldest first. */
  revisions: Summary[];
}

/** The mails of every revision of these series. */
async function loadRevisionMails(db: Database, series: number[]) {
  const keys: string[] = [];
  for (const id of new Set(series)) for (const { key } of await readRevisions(db, id)) keys.push(key);
  const keyMails = await findByMessageIds(db, new Set(keys));
  return loadMails(
    db,
    'series',
    keyMails.map(({ id }) => id),
  );
}

/** The id of the one commit among the rows that an abbreviation found. */
export function requireOneCommit(typed: string, rows: { hash: string }[]): string {
  const hashes = [...new Set(rows.map(({ hash }) => hash))];
  if (hashes.length > 1) throw new BadInput(`${typed} is the start of several commits: ${hashes.join(', ')}`);
  if (!hashes[0]) throw new NotFound(`no linked repository has the commit ${typed}`);
  return hashes[0];
}

/** Looks up a commit by its id, which may be abbreviated. */
export async function readCommit(db: Database, typed: string): Promise<CommitRecord> {
  if (!COMMIT_ID.test(typed))
    throw new BadInput(`expected a commit id of at least 7 hex digits, got "${typed}"`);
  const rows = await findCommits(db, typed.toLowerCase());
  const hash = requireOneCommit(typed, rows);
  const row = rows.find(({ fingerprint }) => fingerprint !== null);
  if (!row?.fingerprint)
    throw new NotFound(`the commit ${typed} was skipped, because its repository lacks some of its objects`);

  const matches = await loadMatches(
    db,
    'commit_id',
    rows.map(({ id }) => id),
  );
  if (row.is_merge && matches.length === 0)
    throw new NotFound(`the commit ${typed} is a merge, and no pull request is known for it`);
  const related = await loadRevisionMails(
    db,
    matches.flatMap(({ series }) => series ?? []),
  );
  const ids = new Set(related.flatMap(({ row: mail }) => (mail.kind === 'patch' ? mail.id : [])));
  // A merge came from a pull request, which is in no series.
  if (row.is_merge) for (const { message } of matches) ids.add(message);
  const stored = (await loadMailsInOrder(db, [...ids])).sort((a, b) => a.row.date - b.row.date);
  const isLanded = ({ landed }: Summary) => landed.some(({ commit }) => commit === row.hash);
  const revisions = (await summarise(db, stored)).filter(
    (summary) => isLanded(summary) || summary.landedRevision?.commit === row.hash,
  );
  return {
    commit: row.hash,
    title: row.title,
    author: parseFingerprint(row.fingerprint).author,
    date: toIso(row.committed),
    revertedBy: (await findReverts(db, [hash])).get(row.hash) ?? null,
    patch: revisions.findLast(isLanded) ?? null,
    revisions,
  };
}

/** Reads what someone typed as a commit's id, unless it is none or a mail has it as its Message-ID. */
export async function readTypedCommit(db: Database, typed: string): Promise<CommitRecord | null> {
  const id = typed.trim();
  return COMMIT_ID.test(id) && (await findByMessageIds(db, [id])).length === 0 ? readCommit(db, id) : null;
}

/** A commit, as `readTypedCommit` gives it, stands for the patch that it was made from. */
export async function requireTypedMail(db: Database, typed: string, commit: CommitRecord | null) {
  if (commit?.patch === null) throw new NotFound(`no mail in the archive matches the commit ${typed.trim()}`);
  return requireMail(db, commit?.patch?.messageId ?? typed);
}
