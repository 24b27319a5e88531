// Works out the link that a correction of a revision is about, whichever of the two series it was said of.
import { isLater } from '../../assemble/revisions.ts';
import type { SeriesFingerprint } from '../../assemble/series-fingerprint.ts';
import { loadRows } from '../../store/index/messages.ts';
import { loadLaterRevisions, loadPreviousRevisions, loadSeries } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { BadInput } from '../errors.ts';
import type { Draft } from './correction-draft.ts';
import { loadLinkCorrections } from './correction-kind.ts';

type RevisionKind = 'revises' | 'not-revises' | 'replaced-by' | 'not-replaced-by';

/** Whether a chain of two or more revisions leads from one series to another. Closing it would supersede them all. */
async function leadsTo(db: Database, from: number, to: number): Promise<boolean> {
  const laterThan = async (ids: number[]) => (await loadLaterRevisions(db, ids)).map(({ later }) => later);
  const seen = new Set((await laterThan([from])).filter((id) => id !== to));
  for (let newest = [...seen]; newest.length > 0 && !seen.has(to);)
    newest = (await laterThan(newest)).filter((id) => !seen.has(id) && seen.add(id));
  return seen.has(to);
}

async function loadSide(db: Database, { series, message_id, kind }: MessageRow) {
  const [row] = series === null ? [] : await loadSeries(db, [series]);
  if (!row) throw new BadInput(`expected a patch or cover, but <${message_id}> is of the kind "${kind}"`);
  const mails = (await loadRows(db, 'series', [row.id])).sort(
    (a, b) => (a.position ?? 0) - (b.position ?? 0),
  );
  return {
    id: row.id,
    key: mails.find(({ id }) => id === row.id)?.message_id ?? message_id,
    mails,
    fingerprint: JSON.parse(row.fingerprint) as SeriesFingerprint,
    successors: await loadLaterRevisions(db, [row.id]),
  };
}

type Side = Awaited<ReturnType<typeof loadSide>>;

const findLink = (later: Side, earlier: Side) => earlier.successors.find((link) => link.later === later.id);
const has = ({ mails }: Side, messageId: string | null) =>
  mails.some(({ message_id }) => message_id === messageId);

/** Whether the one is known as the next version of all of the other. */
async function isLinked(db: Database, later: Side, earlier: Side): Promise<boolean> {
  const link = findLink(later, earlier);
  if (!link || link.evidence === 'correction') return link !== undefined;
  const revised = link.patches === null ? null : new Set(JSON.parse(link.patches) as number[]);
  const isWhole = earlier.mails.every(
    ({ id, kind, replaced }) => kind !== 'patch' || replaced || (revised?.has(id) ?? true),
  );
  return isWhole && (await loadPreviousRevisions(db, [later.id])).get(later.id)?.earlier === earlier.id;
}

export async function draftRevision(
  db: Database,
  row: MessageRow,
  kind: RevisionKind,
  target: MessageRow,
): Promise<Draft> {
  const [own, other] = [await loadSide(db, row), await loadSide(db, target)];
  if (own.id === other.id)
    throw new BadInput('the two mails are in the same series, which cannot revise itself');
  const { outgoing, incoming } = await loadLinkCorrections(db, own.mails);
  const said = [...outgoing, ...incoming].filter(
    (each) => each.is_latest && (has(other, each.target) || has(other, each.message_id)),
  );
  const isLinking = kind === 'revises' || kind === 'replaced-by';
  const isNewer = isLater(own.fingerprint, other.fingerprint);

  function isOwnTheLater(): boolean {
    if (isLinking) return kind === 'revises';
    // A denial is about the link that there is, whichever way that runs.
    if (findLink(own, other) || findLink(other, own)) return findLink(own, other) !== undefined;
    return said[0] ? has(own, said[0].message_id) : isNewer;
  }
  const [later, earlier] = isOwnTheLater() ? [own, other] : [other, own];

  const link = { message_id: later.key, target: earlier.key };
  // What was said of the pair the other way round, or before a cover came, is not replaced by the new row.
  const outdated = said.filter((each) => each.message_id !== link.message_id || each.target !== link.target);
  const draft = {
    target: other.key,
    named: own.mails.filter(({ replaced }) => !replaced),
    rows: [
      ...outdated.map((each) => ({
        message_id: each.message_id,
        kind: 'auto' as const,
        target: each.target,
      })),
      { ...link, kind: isLinking ? ('revises' as const) : ('not-revises' as const) },
    ],
  };
  if (!isLinking)
    return {
      ...draft,
      unchanged: findLink(later, earlier) ? null : 'neither series is known to revise the other',
    };

  // Of two series with one date and version, neither is the newer.
  const isTie =
    own.fingerprint.date === other.fingerprint.date && own.fingerprint.version === other.fingerprint.version;
  const isBackwards = !isTie && (later === own) !== isNewer;
  const meant = kind === 'revises' ? 'it was replaced by' : 'it revises';
  const advice = `you may have meant that ${meant} <${other.key}>`;
  if (await leadsTo(db, later.id, earlier.id))
    throw new BadInput(
      `<${earlier.key}> revises <${later.key}> through another series; ${isBackwards ? advice : 'correct that link with "not-revises" first'}`,
    );
  return {
    ...draft,
    unchanged: (await isLinked(db, later, earlier))
      ? `<${later.key}> already revises <${earlier.key}>`
      : null,
    findDoubt: () =>
      Promise.resolve(isBackwards ? `this would close the newer series, <${earlier.key}>; ${advice}` : null),
  };
}
