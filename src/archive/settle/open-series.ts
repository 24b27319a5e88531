// Gathers what the rules for turns need to know of an open series.
import { group } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import { isBackport, isSeriesMail } from '../../assemble/mail-facts.ts';
import { isApplied } from '../../assemble/said-finished.ts';
import { earliest, latest, type OpenSeries } from '../../assemble/turn.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { filterComplete } from '../../store/index/series.ts';
import { APPROVALS } from '../../store/read/credits.ts';
import type { Database } from '../../store/schema.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { loadCreditsWithSources, loadRepliesAbout } from '../../store/tracking/turns.ts';
import { isCover, isCurrentPatch } from './current-patch.ts';
import { isOpenPatch } from './members.ts';
import { loadStandings } from './standing.ts';
import type { Member } from './states.ts';

export async function loadReplies(db: Database, members: Member[], aliases: Aliases) {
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

export type Discussion = Awaited<ReturnType<typeof loadReplies>>;

export function describeOpenSeries(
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
  const aboutOf = ({ row }: Member) => (isCover(row) ? null : row.message_id);

  const patches = open.map((patch) => {
    const { state, time = 0, row } = patch;
    const own = authorsOf(patch);
    const approvals = creditsOf(patch).filter(
      (each) => APPROVALS.includes(each.role) && !own.includes(personOf(each)),
    );
    const isTakenBack = (nack: (typeof approvals)[number]) =>
      approvals.some((approval) => personOf(approval) === personOf(nack) && approval.date > nack.date);
    const mail = discussion.approved.get(row.id);
    // The trailers that a backport carries were given for another tree.
    const isPorted = !!mail && isSeriesMail(mail) && isBackport(mail);
    const failed = discussion.checks.get(row.message_id)?.find((check) => check.state === 'fail');
    return {
      sent: sentOf(patch),
      changesRequested: state === 'changes-requested' ? { date: time, source: row.message_id } : undefined,
      nack: earliest(creditsOf(patch).filter((each) => each.role === 'Nacked-by' && !isTakenBack(each))),
      failedCheck: failed && { date: failed.created, source: row.message_id, context: failed.context },
      approval: earliest(approvals.filter(({ source }) => source !== row.message_id || !isPorted)),
      isUnsigned: row.unsigned === 1,
      isRfc: !!mail?.seriesPart?.prefixes.some((tag) => /^rf[ct]$/i.test(tag)),
    };
  });
  const replies = members.flatMap((member) =>
    (discussion.replies.get(member.row.id) ?? []).flatMap((reply) => {
      const standing = discussion.standingOf(reply, authors);
      // Whoever says that it was applied, it means the same.
      if (standing === 'nobody' && !isApplied(reply)) return [];
      if (!isCover(member.row) && !isOpenPatch(member)) return [];
      const { source, date, intent } = reply;
      const isByAuthor = standing === 'author';
      return { source, date, intent, isByAuthor, about: aboutOf(member) };
    }),
  );
  const committed = members
    .filter(({ row }) => isApplied(row))
    .map((member) => ({
      ...sentOf(member),
      intent: member.row.intent,
      isByAuthor: true,
      about: aboutOf(member),
    }));
  return {
    sent: latest(members.filter(isCurrentPatch).map(sentOf)) ?? { date: 0, source: '' },
    isComplete: discussion.complete.has(id),
    patches,
    landings: members.flatMap(({ landing, reason, time, row }) => {
      const date = landing?.time ?? (reason === 'reported' ? time : undefined);
      return date === undefined ? [] : { date, source: row.message_id };
    }),
    replies: [...committed, ...replies],
  };
}
