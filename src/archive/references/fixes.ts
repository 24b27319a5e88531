// The fields of a patch's record that say what it fixes, and what fixes it.
import { loadMails, loadMessageIds } from '../../store/index/messages.ts';
import { findFixes, loadFixesOf } from '../../store/references/fixes.ts';
import type { FixRow } from '../../store/references/schema.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { findTrailersNaming, toFixedBy, type FixedByEntry } from './fixed-by.ts';
import { findFixedMail, type FixedMail } from './fixed-mail.ts';
import { shortIdOf } from './save.ts';

export interface FixesEntry {
  /** The id as the trailer has it. */
  commit: string;
  title: string | null;
  /** The Message-ID of the patch itself, or of the reply that gave the trailer. */
  source: string;
  /** The mail that the commit came from, if the archive can tell. */
  messageId: string | null;
  evidence: FixedMail['evidence'] | null;
}

export interface FixFields {
  fixes: FixesEntry[];
  fixedBy: FixedByEntry[];
}

const loadById = async (db: Database, ids: number[]) =>
  new Map((await loadMails(db, 'id', new Set(ids))).map((mail) => [mail.row.id, mail]));

/** Loads the fixes of these mails at once, and returns a function that gives those of each. */
export async function loadFixFields(
  db: Database,
  rows: MessageRow[],
): Promise<(row: MessageRow) => FixFields> {
  const patches = await loadMails(
    db,
    'id',
    rows.flatMap(({ id, kind }) => (kind === 'patch' ? id : [])),
  );
  const own = await loadFixesOf(
    db,
    patches.map(({ row }) => row.id),
  );
  const naming = await findTrailersNaming(db, patches);
  const trailers = [...own, ...[...naming.values()].flat()];
  const fixMails = await loadById(
    db,
    trailers.map(({ message }) => message),
  );
  const sources = await loadMessageIds(
    db,
    trailers.map(({ source }) => source),
  );
  const resolve = async (trailer: FixRow) => {
    const mail = fixMails.get(trailer.message);
    return {
      mail,
      source: sources.get(trailer.source) ?? '',
      fixed: mail && (await findFixedMail(db, trailer, mail)),
    };
  };

  const fields = new Map(patches.map(({ row }): [number, FixFields] => [row.id, { fixes: [], fixedBy: [] }]));
  for (const trailer of own) {
    const { source, fixed } = await resolve(trailer);
    const messageId = fixed?.messageIds[0] ?? null;
    const evidence = fixed && messageId ? fixed.evidence : null;
    fields
      .get(trailer.message)
      ?.fixes.push({ commit: trailer.commit_id, title: trailer.title, source, messageId, evidence });
  }
  for (const { row } of patches) {
    const confirmed: Parameters<typeof toFixedBy>[1] = [];
    for (const trailer of naming.get(row.id) ?? []) {
      const { mail, source, fixed } = await resolve(trailer);
      if (mail && fixed?.messageIds.includes(row.message_id))
        confirmed.push({ mail, source, evidence: fixed.evidence });
    }
    fields.get(row.id)?.fixedBy.push(...(await toFixedBy(db, confirmed)));
  }
  return ({ id }) => fields.get(id) ?? { fixes: [], fixedBy: [] };
}

/** The later fixes of a commit. `patch` is the mail that it came from, if there is one. */
export async function readFixesOfCommit(
  db: Database,
  commit: string,
  patch: MessageRow | undefined,
): Promise<FixedByEntry[]> {
  if (patch) return (await loadFixFields(db, [patch]))(patch).fixedBy;
  const trailers = (await findFixes(db, 'short_id', [shortIdOf(commit)])).filter(({ commit_id }) =>
    commit.startsWith(commit_id),
  );
  const mails = await loadById(
    db,
    trailers.map(({ message }) => message),
  );
  const sources = await loadMessageIds(
    db,
    trailers.map(({ source }) => source),
  );
  return toFixedBy(
    db,
    trailers.flatMap(({ message, source }) => {
      const mail = mails.get(message);
      return mail ? { mail, source: sources.get(source) ?? '', evidence: 'commit' as const } : [];
    }),
  );
}
