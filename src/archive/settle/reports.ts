// Loads what mail reports of patches and pull requests. The rules are in src/assemble/reports.ts.
import { group, rollup } from 'd3-array';
import { byDate, isSeriesMail, type MailFacts } from '../../assemble/mail-facts.ts';
import { confirms, findReported, type Candidate, type Witness } from '../../assemble/reports.ts';
import { loadFacts, loadLists, loadRows } from '../../store/index/messages.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import { findNamedMails, findNamingMails } from '../../store/landing/reports.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadMatchedCommits } from '../../store/tracking/states.ts';
import { loadTrust } from '../people/reporters.ts';

type Naming = Awaited<ReturnType<typeof findNamingMails>>[number];

const idsOf = (mails: { id: number }[]) => [...new Set(mails.map(({ id }) => id))];
const keysOf = (mails: Pick<MessageRow, 'report_key'>[]) =>
  mails.flatMap(({ report_key }) => report_key ?? []);

async function loadListsOf(db: Database, mails: { id: number }[]): Promise<(id: number) => string[]> {
  const lists = group(await loadLists(db, idsOf(mails)), ({ message }) => message);
  return (id) => lists.get(id)?.map(({ list }) => list) ?? [];
}

/** The trusted reports among `naming`, and those of `pulls` that were merged. */
async function loadWitnesses(
  db: Database,
  naming: Naming[],
  pulls: Omit<Naming, 'key'>[],
): Promise<Witness[]> {
  const answers = await findNamingMails(db, keysOf(pulls));
  const [trusting, listsOf] = [await loadTrust(db), await loadListsOf(db, [...naming, ...answers, ...pulls])];
  const trustOf = ({ id, sender }: Omit<Naming, 'key'>) => trusting(sender, listsOf(id));
  const isTrusted = (mail: Omit<Naming, 'key'>) => trustOf(mail).length > 0;
  const answersTo = group(answers.filter(isTrusted), ({ key }) => key);
  // Anyone can ask to pull a commit that the repository has, so that vouches for no stranger's shortlog.
  const commits = await loadMatchedCommits(db, idsOf(pulls.filter(isTrusted)));
  const merged = new Set(commits.flatMap(({ message, landed }) => (landed ? message : [])));
  const vouched = pulls.filter(({ id, report_key }) => merged.has(id) || answersTo.has(report_key ?? 0));
  const reports = naming.filter(isTrusted);
  const facts = await loadFacts(db, idsOf([...reports, ...vouched, ...[...answersTo.values()].flat()]));

  const witnesses: Witness[] = [];
  for (const report of reports) {
    const mail = facts.get(report.id);
    if (mail?.report) witnesses.push({ mail, source: mail, lists: trustOf(report) });
  }
  for (const pull of vouched) {
    const mail = facts.get(pull.id);
    if (!mail?.pull) continue;
    if (merged.has(pull.id) && mail.pull.isFromItsSender)
      witnesses.push({ mail, source: mail, lists: trustOf(pull) });
    for (const answer of answersTo.get(pull.report_key ?? 0) ?? []) {
      const source = facts.get(answer.id);
      const lists = trustOf(answer).filter((list) => listsOf(pull.id).includes(list));
      if (source && lists.length > 0 && confirms(source, mail)) witnesses.push({ mail, source, lists });
    }
  }
  return witnesses;
}

async function loadCandidates(db: Database, keys: number[]): Promise<Candidate[]> {
  const rows = (await findNamedMails(db, keys)).filter(({ kind }) => kind === 'patch');
  const allSeries = new Set(rows.flatMap(({ series }) => series ?? []));
  const [facts, listsOf] = [await loadFacts(db, idsOf(rows)), await loadListsOf(db, rows)];
  const links = group(await loadLaterRevisions(db, allSeries), ({ later }) => later);
  const members = rollup(
    await loadRows(db, 'series', allSeries),
    (mails) => ({
      fellows: new Set(mails.map(({ message_id }) => message_id)),
      hasCover: mails.some(({ kind }) => kind !== 'patch'),
    }),
    ({ series }) => series,
  );
  return rows.flatMap(({ id, series, report_key }) => {
    const [mail, own] = [facts.get(id), members.get(series)];
    if (!mail || !own || !isSeriesMail(mail)) return [];
    const revises = links.get(series ?? 0)?.map(({ earlier }) => earlier) ?? [];
    return Object.assign(mail, own, { key: report_key ?? 0, series, lists: listsOf(id), revises });
  });
}

/** Maps the id of each of these mails that is reported to have landed to the mail that says so. */
export async function loadReports(db: Database, rows: MessageRow[]): Promise<Map<number, MailFacts>> {
  const found = await findNamingMails(db, keysOf(rows));
  if (found.length === 0) return new Map();
  const byId = <Mail extends { id: number }>(mails: Mail[]) => [
    ...new Map(mails.map((mail) => [mail.id, mail])).values(),
  ];
  const [naming, named] = [byId(found), new Set(found.map(({ key }) => key))];
  const ownPulls = rows.filter(({ kind, report_key }) => kind !== 'patch' && named.has(report_key ?? 0));
  const pulls = byId([...naming.filter(({ report_key }) => report_key !== null), ...ownPulls]);
  const witnesses = await loadWitnesses(db, naming, pulls);

  const heard = new Set(witnesses.map(({ mail }) => mail.id));
  const keys = found.flatMap(({ id, key }) => (heard.has(id) ? key : []));
  const reports = findReported(await loadCandidates(db, keys), witnesses);
  for (const { mail, source } of witnesses.sort((a, b) => byDate(b.source, a.source)))
    if (mail !== source) reports.set(mail.id, source);
  return reports;
}
