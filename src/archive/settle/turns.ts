import { isDeepStrictEqual } from 'node:util';
import { group, max } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import { branchOf, isSeriesMail, type MailFacts } from '../../assemble/mail-facts.ts';
import { isApplied } from '../../assemble/said-finished.ts';
import { earliest, latest, PARTS_MISSING, whoseTurn, type OpenSeries } from '../../assemble/turn.ts';
import { loadBases } from '../../store/bases/bases.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { filterComplete } from '../../store/index/series.ts';
import { APPROVALS } from '../../store/read/credits.ts';
import type { Database, SeriesStatusRow } from '../../store/schema.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import {
  loadCreditsWithSources,
  loadRepliesAbout,
  loadSeriesStatuses,
  replaceSeriesStatuses,
} from '../../store/tracking/turns.ts';
import { loadAliases } from '../people/aliases.ts';
import { shortCommitId } from '../phrases/commit.ts';
import { toBaseFields, type Conflict } from './base-fields.ts';
import type { Change } from './changes.ts';
import { isCurrentPatch } from './current-patch.ts';
import { describeMembers, isOpenPatch } from './members.ts';
import { loadStandings } from './standing.ts';
import { representative } from './state-rules.ts';
import type { Member } from './states.ts';
import { toWaiting } from './waiting.ts';

async function loadReplies(db: Database, members: Member[], aliases: Aliases) {
  const open = members.filter(isOpenPatch).map(({ row }) => row);
  const credits = await loadCreditsWithSources(
    db,
    open.map(({ id }) => id),
    ['Author', 'Nacked-by', ...APPROVALS],
  );
  const checks = await loadLatestChecks(
    db,
    open.map(({ message_id }) => message_id),
  );
  const replies = await loadRepliesAbout(
    db,
    members.map(({ row }) => row.id),
  );
  const openSeries = new Set(open.map(({ series }) => series ?? 0));
  const discussed = new Set(members.flatMap(({ row }) => (openSeries.has(row.series ?? 0) ? row.id : [])));
  const approved = credits.flatMap(({ role, message }) => (APPROVALS.includes(role) ? message : []));
  return {
    approved: await loadFacts(db, new Set(approved)),
    credits: group(credits, ({ message }) => message),
    checks: group(checks, ({ message_id }) => message_id),
    replies: group(replies, ({ about }) => about),
    standingOf: await loadStandings(
      db,
      replies.filter(({ about }) => discussed.has(about ?? 0)),
      aliases,
    ),
    complete: await filterComplete(db, openSeries),
  };
}

type Discussion = Awaited<ReturnType<typeof loadReplies>>;

/** The trailers in a first version or in a backport were given elsewhere, or for another tree. */
function mayCarryApprovals({ row }: Member, mail: MailFacts | undefined): boolean {
  const isBackport = mail && isSeriesMail(mail) && (mail.seriesPart.isBackport ?? branchOf(mail) !== '');
  return (row.version ?? 1) > 1 && !isBackport;
}

function describeOpenSeries(
  id: number,
  members: Member[],
  discussion: Discussion,
  aliases: Aliases,
): OpenSeries {
  const open = members.filter(isOpenPatch);
  const personOf = ({ name, email }: { name: string | null; email: string | null }) =>
    aliases.personOf(email ?? `(${name})`);
  const creditsOf = ({ row }: Member) => discussion.credits.get(row.id) ?? [];
  const authorsOf = (patch: Member) => [
    aliases.personOf(patch.row.sender),
    ...creditsOf(patch).flatMap((credit) => (credit.role === 'Author' ? personOf(credit) : [])),
  ];
  const authors = {
    people: new Set(open.flatMap(authorsOf)),
    named: open.flatMap(creditsOf).filter(({ role }) => role === 'Author'),
  };
  const sentOf = ({ row }: Member) => ({ date: row.date, source: row.message_id });

  const patches = open.map((patch) => {
    const { state, time = 0, row } = patch;
    const own = authorsOf(patch);
    const approvals = creditsOf(patch).filter(
      (each) => APPROVALS.includes(each.role) && !own.includes(personOf(each)),
    );
    const isTakenBack = (nack: (typeof approvals)[number]) =>
      approvals.some((approval) => personOf(approval) === personOf(nack) && approval.date > nack.date);
    const mail = discussion.approved.get(row.id);
    const failed = discussion.checks.get(row.message_id)?.find((check) => check.state === 'fail');
    return {
      sent: sentOf(patch),
      changesRequested: state === 'changes-requested' ? { date: time, source: row.message_id } : undefined,
      nack: earliest(creditsOf(patch).filter((each) => each.role === 'Nacked-by' && !isTakenBack(each))),
      failedCheck: failed && { date: failed.created, source: row.message_id, context: failed.context },
      approval: earliest(
        approvals.filter(({ source }) => source !== row.message_id || mayCarryApprovals(patch, mail)),
      ),
      isUnsigned: row.unsigned === 1,
      isRfc: !!mail?.seriesPart?.prefixes.some((tag) => /^rf[ct]$/i.test(tag)),
    };
  });
  const replies = members.flatMap((member) =>
    (discussion.replies.get(member.row.id) ?? []).flatMap((reply) => {
      const [standing, isCover] = [discussion.standingOf(reply, authors), member.row.position === 0];
      // Whoever says that it was applied, it means the same.
      if (standing === 'nobody' && !isApplied(reply)) return [];
      if (!isCover && !isOpenPatch(member)) return [];
      const { source, date, intent } = reply;
      const isByAuthor = standing === 'author';
      return { source, date, intent, isByAuthor, about: isCover ? null : member.row.message_id };
    }),
  );
  const committed = members
    .filter(({ row }) => isApplied(row))
    .map((member) => ({
      ...sentOf(member),
      intent: member.row.intent,
      isByAuthor: true,
      about: member.row.position === 0 ? null : member.row.message_id,
    }));
  return {
    sent: latest(members.filter(isCurrentPatch).map(sentOf)) ?? { date: 0, source: '' },
    isComplete: discussion.complete.has(id),
    patches,
    landings: members.flatMap(({ landing, row }) =>
      landing ? { date: landing.time, source: row.message_id } : [],
    ),
    replies: [...committed, ...replies],
  };
}

function withConflict(series: OpenSeries, conflict: Conflict | null): OpenSeries {
  if (!conflict || conflict.merges) return series;
  const { file, commit, patch: source } = conflict;
  // The author cannot have owed anything before the series was sent.
  const date = Math.max(Date.parse(conflict.date), series.sent.date);
  return { ...series, conflict: { file, commit: shortCommitId(commit), source, date } };
}

function statusOf(
  id: number,
  members: Member[],
  discussion: Discussion,
  aliases: Aliases,
  conflict: Conflict | null,
): SeriesStatusRow[] {
  const { state } = representative(members.filter(isCurrentPatch)) ?? members[0] ?? {};
  if (!state) return [];
  const turn = members.some(isOpenPatch)
    ? whoseTurn(withConflict(describeOpenSeries(id, members, discussion, aliases), conflict))
    : null;
  const mails = members.flatMap(({ row }) => [
    row,
    ...(discussion.replies.get(row.id) ?? []).filter(({ intent }) => intent !== 'unrelated'),
  ]);
  return [
    {
      series: id,
      state,
      last_activity: max(mails, ({ date }) => date) ?? 0,
      waiting_on: turn?.on ?? null,
      waiting_since: turn?.date ?? null,
      waiting_reason: turn?.reason ?? null,
      waiting_source: turn?.source ?? null,
    },
  ];
}

/** Stores the state, turn and last activity of each series, or drops them if it has no mail left. */
export async function settleTurns(db: Database, series: Map<number, Member[]>): Promise<Change[]> {
  if (series.size === 0) return [];
  const aliases = await loadAliases(db);
  const discussion = await loadReplies(db, [...series.values()].flat(), aliases);
  const stored = await loadSeriesStatuses(db, series.keys());
  const bases = await loadBases(db, series.keys());
  function conflictOf(id: number, members: Member[]) {
    const base = bases.get(id);
    // A conflict holds only for the mails that it was found with.
    return base && base.mails === describeMembers(members).mails ? toBaseFields(base).conflict : null;
  }
  const differing = [...series]
    .map(([id, members]) => ({
      id,
      row: statusOf(id, members, discussion, aliases, conflictOf(id, members))[0],
    }))
    .filter(({ id, row }) => !isDeepStrictEqual(row, stored.has(id) ? { ...stored.get(id) } : undefined));
  await replaceSeriesStatuses(
    db,
    differing.flatMap(({ id }) => (stored.has(id) ? id : [])),
    differing.flatMap(({ row }) => row ?? []),
  );
  // Other changes tell of a series that arrives, becomes complete, is closed or is opened again.
  return differing.flatMap(({ id, row }) => {
    const [previousWaiting, waiting] = [toWaiting(stored.get(id)), toWaiting(row)];
    const isNew = !previousWaiting || (previousWaiting.reason === PARTS_MISSING && waiting?.on === 'review');
    return !isNew && waiting && waiting.on !== previousWaiting.on
      ? { type: 'turn', series: id, previousWaiting, waiting }
      : [];
  });
}
