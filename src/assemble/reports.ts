// Which patches and pull requests the reports of trusted senders close. docs/reports.md gives the rules in words.
import { group, least } from 'd3-array';
import { isSamePerson, type Person } from '../mail/person.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { Report } from '../patch/report.ts';
import { normaliseTitle } from '../patch/similarity.ts';
import {
  branchOf,
  byDate,
  isBackport,
  originOf,
  wasSentBy,
  type MailFacts,
  type SeriesMail,
} from './mail-facts.ts';
import { titleKey } from './report-keys.ts';

/** A patch can wait a whole release cycle in a maintainer's tree. After that, its title may be another patch's. */
const MAX_REPORT_WAIT_MS = 150 * 24 * 3600 * 1000;

export interface Candidate extends SeriesMail {
  key: number;
  series: number | null;
  lists: string[];
  /** The Message-IDs of the mails of its series, and whether one is a cover. */
  fellows: Set<string>;
  hasCover: boolean;
  /** The series that its own revises. */
  revises: number[];
}

/** A report or a merged pull request. It speaks only for `lists`, and `source` is the mail that vouches for it. */
export interface Witness {
  mail: MailFacts;
  lists: string[];
  source: MailFacts;
}

const withoutScheme = (url: string) => url.replace(/^[\w+]+:\/\/|(?:\.git)?\/?$/g, '');

/** Whether a report confirms a merge. It must answer this very request, and what it repeats must be the request's. */
export function confirms({ report, references }: MailFacts, { pull, messageId }: MailFacts): boolean {
  if (!report || !pull || references.at(-1) !== messageId) return false;
  if (!report.merge) return report.patches.some(({ title }) => normaliseTitle(title) === pull.title);
  const { url, tip } = report.merge;
  return (
    (url === null || withoutScheme(url) === withoutScheme(pull.url ?? '')) &&
    (tip === null || pull.tip === null || tip.startsWith(pull.tip))
  );
}

const releasesOf = (patch: Candidate): string[] => branchOf(patch).match(/(?<![\d.])\d+\.\d+/g) ?? [];
const isBy = (author: Person) => (patch: Candidate) => isSamePerson(patch.seriesPart.author, author);

function isShortlyBefore(patch: Candidate, mail: MailFacts): boolean {
  if (patch.date === null || mail.date === null) return false;
  return wasSentBy(patch, mail) && mail.date - patch.date <= MAX_REPORT_WAIT_MS;
}

/** The patch of this title in the series that a report answers. */
function findAnswered(mail: MailFacts, index: number | null, patches: Candidate[]): Candidate | undefined {
  const parent = mail.references.at(-1) ?? '';
  const earlier = patches.filter((patch) => patch.messageId === parent || wasSentBy(patch, mail));
  let inSeries = earlier.filter(({ fellows }) => fellows.has(parent));
  // A list often gets only some mails of a series, and then lacks the one that was answered.
  if (inSeries.length === 0) {
    const below = earlier.filter(
      ({ hasCover, references, seriesPart }) =>
        !hasCover && references.at(-1) === parent && index !== null && seriesPart.index === index,
    );
    inSeries = below.length === 1 ? below : [];
  }
  // b4 numbers a subset anew, so the number only tells apart patches that share a title.
  if (new Set(inSeries.map(({ seriesPart }) => seriesPart.index)).size > 1)
    inSeries = inSeries.filter(({ seriesPart }) => seriesPart.index === index);
  return inSeries.at(-1);
}

/**
 * Sorts patches of one title and author into the revisions of each change. Anyone can send a patch in an author's name,
 * so only one sender counts, with those who took the work over: the author, or else whoever sent it first.
 */
function toChanges(patches: Candidate[]): Candidate[][] {
  const own = patches.filter(
    ({ from, relay, seriesPart }) => !relay && isSamePerson(from, seriesPart.author),
  );
  const first = least(own.length > 0 ? own : patches, ({ delivered, date }) => delivered ?? date);
  const changes: Candidate[][] = [];
  for (const patch of patches) {
    const isFirstSender = !!first && originOf(patch) === originOf(first);
    const isRevisionOf = ({ series, seriesPart: { index, files, version } }: Candidate) =>
      series === patch.series
        ? index === patch.seriesPart.index
        : patch.revises.includes(series ?? 0) ||
          (isFirstSender &&
            (patch.seriesPart.version ?? 1) > (version ?? 1) &&
            files.some((path) => patch.seriesPart.files.includes(path)));
    const change = changes.find((revisions) => revisions.some(isRevisionOf));
    if (change) change.push(patch);
    else if (isFirstSender) changes.push([patch]);
  }
  return changes;
}

class Verdicts {
  /** The mail that reports each patch. The first that names it stays. */
  readonly sources = new Map<number, MailFacts>();
  /** The patches that a report answered, which leaves no doubt about the revision. */
  private readonly answered = new Set<Candidate>();
  private readonly releases = new Map<Candidate, Set<string>>();
  private readonly byKey: Map<number, Candidate[]>;

  constructor(patches: Candidate[]) {
    this.byKey = group(patches.toSorted(byDate), ({ key }) => key);
  }

  private titled(title: string, { lists }: Witness): Candidate[] {
    const patches = this.byKey.get(titleKey(title) ?? 0) ?? [];
    return patches.filter((patch) => patch.lists.some((list) => lists.includes(list)));
  }

  private close(patch: Candidate, { source }: Witness): void {
    if (!this.sources.has(patch.id)) this.sources.set(patch.id, source);
  }

  /** The last revision of each change, unless there are more changes than commits, which leaves open which landed. */
  private choose(patches: Candidate[], commits = 1): Candidate[] {
    const changes = toChanges(patches);
    if (changes.length > commits) return [];
    return changes.flatMap((revisions) =>
      revisions.some((each) => this.answered.has(each)) ? [] : revisions.slice(-1),
    );
  }

  addAnswer(witness: Witness, { patches }: Report): void {
    for (const { title, index } of patches) {
      const patch = findAnswered(witness.mail, index, this.titled(title, witness));
      if (!patch) continue;
      this.answered.add(patch);
      this.close(patch, witness);
    }
  }

  addNotice(witness: Witness, { patches: [named], author, release }: Report): void {
    const patches = this.titled(named?.title ?? '', witness).filter((each) =>
      isShortlyBefore(each, witness.mail),
    );
    if (author)
      for (const patch of this.choose(patches.filter((each) => !isBackport(each)).filter(isBy(author))))
        this.close(patch, witness);
    if (!release) return;
    for (const patch of this.choose(patches.filter((each) => releasesOf(each).includes(release)))) {
      const added = (this.releases.get(patch) ?? new Set()).add(release);
      this.releases.set(patch, added);
      if (releasesOf(patch).every((each) => added.has(each))) this.close(patch, witness);
    }
  }

  addShortlog(witness: Witness): void {
    const { mail } = witness;
    const { shortlog = [], committed = null } = mail.pull ?? {};
    const fileNames = new Set(mail.pull?.fileNames);
    const isInDiffstat = ({ seriesPart: { files } }: Candidate) =>
      fileNames.size === 0 || files.some((path) => fileNames.has(baseName(path)));
    // A patch that came after the last commit is not among the commits, unless it was made from one.
    const isInTime = (patch: Candidate) =>
      isShortlyBefore(patch, mail) &&
      (committed === null || (patch.date ?? 0) <= committed || originOf(patch) === originOf(mail));
    for (const [author, entries] of group(shortlog, (entry) => entry.author))
      for (const [title, { length }] of group(entries, (entry) => normaliseTitle(entry.title))) {
        const patches = this.titled(title, witness).filter(isBy({ name: author, email: null }));
        const own = patches.filter(({ fellows }) => fellows.has(mail.messageId));
        const earlier = patches.filter((each) => !isBackport(each) && isInTime(each) && isInDiffstat(each));
        for (const patch of this.choose(own.length > 0 ? own : earlier, length)) this.close(patch, witness);
      }
  }
}

/** Maps the id of each reported patch to the mail that reports it. `patches` must hold all that share a title. */
export function findReported(patches: Candidate[], witnesses: Witness[]): Map<number, MailFacts> {
  const verdicts = new Verdicts(patches);
  const inOrder = witnesses.toSorted((a, b) => byDate(a.source, b.source));
  const reports = inOrder.flatMap((witness) =>
    witness.mail.report ? { witness, report: witness.mail.report } : [],
  );
  for (const { witness, report } of reports) if (!report.release) verdicts.addAnswer(witness, report);
  for (const { witness, report } of reports)
    if (report.author || report.release) verdicts.addNotice(witness, report);
  for (const witness of inOrder) if (witness.mail.pull) verdicts.addShortlog(witness);
  return verdicts.sources;
}
