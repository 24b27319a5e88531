// Follows each patch and cover from revision to revision. One instance serves one request, and bounds its cost.
import { pairPatches } from '../../assemble/pair-patches.ts';
import { toVersion, type Version } from '../../patch/remarks/version.ts';
import { loadMails, type IndexedMail } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { isCover, isCurrentPatch } from '../settle/current-patch.ts';
import { explainAbsences } from './absences.ts';
import { readAnalysis } from './mail.ts';
import { findNextRevision, loadSuccessors } from '../references/successors.ts';

/** What one request may load, pair and parse. */
const MAX_READ = { MAILS: 3000, PAIRS: 1_000_000, PARSED: 600, CHARACTERS: 10_000_000 };

/** What became of a mail in the next revision. */
export interface Step {
  /** The mail that names that revision, or the patch that took its place in its own series. */
  revision: IndexedMail;
  /** Null if the revision dropped it. */
  mail: IndexedMail | null;
}

export class Lineage {
  /** False once a limit has left something unread. */
  complete = true;
  private readonly left = { ...MAX_READ };
  private readonly members = new Map<number, IndexedMail[]>();
  private readonly steps = new Map<number, Map<IndexedMail, Step>>();
  private readonly versions = new Map<IndexedMail, Version>();
  private readonly db: Database;
  private readonly path: Map<number, number>;

  /** `path` gives the next revision of some series, where the request has a branch of the revisions in mind. */
  constructor(db: Database, path: Map<number, number>) {
    this.db = db;
    this.path = path;
  }

  private canAfford(limit: keyof typeof MAX_READ, cost: number): boolean {
    const isWithin = this.left[limit] > 0 && this.left[limit] >= cost;
    if (isWithin) this.left[limit] -= cost;
    else this.complete = false;
    return isWithin;
  }

  /** By position, and then by date. */
  async mailsOf(series: number): Promise<IndexedMail[]> {
    const known = this.members.get(series);
    if (known || !this.canAfford('MAILS', 0)) return known ?? [];
    const mails = await loadMails(this.db, 'series', [series]);
    mails.sort(({ row: a }, { row: b }) => (a.position ?? 0) - (b.position ?? 0) || a.date - b.date);
    this.left.MAILS -= mails.length;
    this.members.set(series, mails);
    return mails;
  }

  async versionOf(mail: IndexedMail): Promise<Version | undefined> {
    const known = this.versions.get(mail);
    if (known || !this.canAfford('PARSED', 1) || !this.canAfford('CHARACTERS', 0)) return known;
    const analysis = await readAnalysis(this.db, mail.row.id);
    for (const { bytes } of analysis.sections) this.left.CHARACTERS -= bytes.length;
    const version = toVersion(analysis);
    this.versions.set(mail, version);
    return version;
  }

  /** Gives nothing for a mail that landed, or that has not come again. */
  async stepFrom(mail: IndexedMail): Promise<Step | undefined> {
    const series = mail.row.series ?? 0;
    const steps = this.steps.get(series) ?? (await this.findSteps(series));
    this.steps.set(series, steps);
    return steps.get(mail);
  }

  private async findSteps(series: number): Promise<Map<IndexedMail, Step>> {
    const mails = await this.mailsOf(series);
    const steps = new Map<IndexedMail, Step>();
    mails.forEach((mail, at) => {
      const next = mails[at + 1];
      if (mail.row.replaced && next?.row.position === mail.row.position)
        steps.set(mail, { revision: next, mail: next });
    });
    const continuing = await findNextRevision(this.db, series);
    const others = (await loadSuccessors(this.db, [series])).sort((a, b) => a.laterVersion - b.laterVersion);
    const patches = mails.filter(isCurrentPatch);
    const dropped = new Map<IndexedMail, Step>();
    // What the next revision lacks may have been split off.
    for (const id of new Set([this.path.get(series), continuing, ...others.map(({ later }) => later)])) {
      const later = id === undefined ? [] : await this.mailsOf(id);
      const revision = later.find(({ row }) => row.id === id);
      const resent = later.filter((mail, at) => isFirstOfPosition(later, at) && mail.row.kind === 'patch');
      if (!revision || !this.canAfford('PAIRS', patches.length * resent.length)) continue;
      const pairs = pairPatches(patches, resent);
      for (const [after, before] of pairs)
        if (!steps.has(before) && before.row.state !== 'accepted')
          steps.set(before, { revision, mail: after });
      if (id !== continuing) continue;
      const absences = await explainAbsences(this.db, patches, resent, pairs);
      for (const patch of patches)
        if (!absences.has(patch) && patch.row.state === 'superseded')
          dropped.set(patch, { revision, mail: null });
      const cover = mails.find(({ row }) => isCover(row) && !row.replaced);
      if (cover) steps.set(cover, { revision, mail: revision });
    }
    return new Map([...dropped, ...steps]);
  }
}

/** A patch that was replaced within its series is a version too, and comes before its replacement. */
function isFirstOfPosition(mails: IndexedMail[], at: number): boolean {
  return mails[at - 1]?.row.position !== mails[at]?.row.position;
}
