// Stores the checks of copies, and judges each copy by how its sender's mail has fared before.
import { hash } from 'node:crypto';
import { group } from 'd3-array';
import { arrivalOf } from '../../assemble/ties.ts';
import { hasRows } from '../../store/admin/tables.ts';
import { METHODS, type AuthenticityCode, type VerificationRow } from '../../store/authenticity/schema.ts';
import {
  deleteDueVerifications,
  hasEarlierMailWith,
  loadVerifications,
  setStanding,
  trustKey,
} from '../../store/authenticity/verifications.ts';
import { insertRows } from '../../store/chunks.ts';
import { loadRows, updateMessage } from '../../store/index/messages.ts';
import { indexLater } from '../../store/ingest/pending.ts';
import { bit, type Database } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import { hasPass, judgeOvertakers, otherwisePasses } from './evidence.ts';
import { checkPatatt } from './keys.ts';
import { asSuspect } from './suspect.ts';

type Arrival = ExtractedMail & { isNews: boolean };

function codeOf(rows: VerificationRow[] = []): AuthenticityCode {
  const passed = METHODS.find((method) => rows.some((row) => row.method === method && row.result === 'pass'));
  const standing = rows[0]?.standing ?? 'plain';
  return passed ?? (standing === 'plain' ? null : standing);
}

/** Stores the checks that a copy lacks. Returns the copies whose key it has shown to be their sender's. */
async function saveChecks(db: Database, mail: Arrival, stored: VerificationRow[], batch: Arrival[]) {
  const { id: raw, columns, facts, isNews } = mail;
  const { sender, message_id } = columns;
  const arrived = arrivalOf({ ...facts, isLive: isNews, received: columns.received });
  const shared = { raw, sender, message_id, arrived, standing: 'plain', covers_parent: 0 } as const;
  const lacks = (method: string) => !stored.some((row) => row.method === method);

  const added: VerificationRow[] = [];
  // Many signatures leave the Message-ID out, so anyone can send such a mail again under another.
  const content = hash('sha256', `${facts.date} ${mail.contentHash}`, 'base64').slice(0, 22);
  for (const { method, result, coversParent } of mail.domainChecks?.filter((each) => lacks(each.method)) ??
    []) {
    const isReplay = result === 'pass' && (await hasEarlierMailWith(db, content, shared));
    const key = result === 'pass' ? content : null;
    added.push({
      ...shared,
      method,
      result: isReplay ? 'replay' : result,
      key,
      covers_parent: bit(coversParent),
    });
  }
  const patatt = lacks('patatt') ? await checkPatatt(db, mail, arrived, batch) : undefined;
  if (patatt) added.push({ ...shared, method: 'patatt', result: patatt.result, key: patatt.key });
  if (added.length === 0) return [];

  const passes = hasPass([...stored, ...added]);
  let standing = passes ? 'plain' : (stored[0]?.standing ?? 'plain');
  const candidate = patatt?.candidate;
  // People replace their keys, as with a new computer.
  const doubts = added.filter(({ method }) => method !== 'patatt' || !candidate?.isSuccessor);
  if (!passes && standing === 'plain' && (await otherwisePasses(db, doubts))) standing = 'suspect';
  await insertRows(db, 'verifications', added);
  if (standing !== 'plain' || stored.length > 0) await setStanding(db, [raw], standing);
  for (const row of added)
    if (row.result === 'pass' && row.method !== 'patatt') await judgeOvertakers(db, row);

  const vouches = candidate && (passes || candidate.isEstablished);
  return vouches && standing === 'plain' ? trustKey(db, sender, candidate.key) : [];
}

/** Brings stored mail up to date whose key is now trusted. That changes no thread, unless it was suspect or not shown. */
export async function markTrusted(db: Database, raws: number[]): Promise<void> {
  const shown = await loadRows(db, 'id', raws);
  for (const { id, authenticity } of shown)
    if (authenticity === null || authenticity === 'confirmed')
      await updateMessage(db, id, { authenticity: 'patatt' });
  const done = new Set(shown.flatMap(({ id, authenticity }) => (authenticity === 'suspect' ? [] : id)));
  await indexLater(
    db,
    raws.flatMap((raw) => (done.has(raw) ? [] : { raw, isNews: false })),
  );
}

/** Returns the copies with their authenticity, and the suspect ones without what they may not do. */
export async function judgeCopies<Mail extends Arrival>(db: Database, mails: Mail[]): Promise<Mail[]> {
  const checked = mails.filter(({ signatures, domainChecks }) => signatures ?? domainChecks);
  if (checked.length === 0 && !(await hasRows(db, 'verifications'))) return mails;
  const load = async (some: Mail[]) =>
    group(
      await loadVerifications(
        db,
        some.map(({ id }) => id),
      ),
      ({ raw }) => raw,
    );

  const stored = await load(checked);
  const trusted: number[] = [];
  for (const mail of checked.toSorted((a, b) => a.id - b.id))
    trusted.push(...(await saveChecks(db, mail, stored.get(mail.id) ?? [], mails)));
  await deleteDueVerifications(
    db,
    checked.flatMap(({ id, isChecked }) => (isChecked ? id : [])),
  );
  const inBatch = new Set(mails.map(({ id }) => id));
  await markTrusted(
    db,
    trusted.filter((raw) => !inBatch.has(raw)),
  );

  const rows = await load(mails);
  return mails.map((mail) => {
    const authenticity = codeOf(rows.get(mail.id));
    if (authenticity === null) return mail;
    const judged = { ...mail, columns: { ...mail.columns, authenticity } };
    return authenticity === 'suspect' ? asSuspect(judged) : judged;
  });
}
