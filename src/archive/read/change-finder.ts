// Holds remarks against the later versions of their mail. One instance serves one request, and bounds its cost.
import { sum } from 'd3-array';
import type { PlacedRemark } from '../../patch/remarks/place.ts';
import { findTouch, type Touch } from '../../patch/remarks/touched.ts';
import type { Version } from '../../patch/remarks/version.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import { isCover } from '../settle/current-patch.ts';
import type { Lineage, Step } from './lineage.ts';
import { MAX_REVISIONS } from '../references/successors.ts';

/** How many characters of later versions one request searches, counting each once for each remark. */
const MAX_SEARCHED = 100_000_000;

const sizeOf = ({ message, changes, files }: Version) =>
  message.length + changes.length + sum(files, ({ text }) => text.length);

export class ChangeFinder {
  /** False once the limit has left a version unsearched. */
  complete = true;
  private searchable = MAX_SEARCHED;
  private readonly lineage: Lineage;

  constructor(lineage: Lineage) {
    this.lineage = lineage;
  }

  async stepsFrom(mail: IndexedMail): Promise<Step[]> {
    const steps: Step[] = [];
    for (let at: IndexedMail | null = mail; at && steps.length < MAX_REVISIONS;) {
      const step = await this.lineage.stepFrom(at);
      if (!step) break;
      steps.push(step);
      at = step.mail;
    }
    return steps;
  }

  /** A cover stands for its whole series, so its changes are those of all the patches. */
  private async withPatches(mail: IndexedMail, version: Version): Promise<Version | undefined> {
    const changes = [];
    for (const each of await this.lineage.mailsOf(mail.row.series ?? 0))
      if (!each.row.replaced) changes.push((await this.lineage.versionOf(each))?.changes);
    return changes.includes(undefined)
      ? undefined
      : { ...version, changes: changes.filter(Boolean).join('\n') };
  }

  /** The versions of a step's mail and of the other patches of its revision that have one of these files. */
  private async versionsAt({ mail, revision }: Step, from: IndexedMail): Promise<Version[]> {
    const own = mail && (await this.lineage.versionOf(mail));
    if (mail && !own) return [];
    if (mail && own && isCover(from.row)) return [(await this.withPatches(mail, own)) ?? []].flat();
    const paths = new Set(from.facts.seriesPart?.files);
    const versions = [own ?? { message: '', files: [], changes: '' }];
    for (const other of await this.lineage.mailsOf(revision.row.series ?? 0)) {
      if (other === mail || other === from || !other.facts.seriesPart?.files.some((path) => paths.has(path)))
        continue;
      const version = await this.lineage.versionOf(other);
      if (!version) return [];
      versions.push(version);
    }
    return versions;
  }

  /** For each remark that a step touches, the index of the first such step. */
  async find(mail: IndexedMail, version: Version, remarks: PlacedRemark[], steps: Step[]) {
    const changes = new Map<PlacedRemark, { at: number; touch: Touch }>();
    const before = isCover(mail.row) && steps.length > 0 ? await this.withPatches(mail, version) : version;
    for (const [at, step] of steps.entries()) {
      const left = remarks.filter((remark) => !changes.has(remark));
      const [after, ...others] = left.length > 0 ? await this.versionsAt(step, mail) : [];
      if (!before || !after) break;
      this.searchable -= left.length * sum([before, after, ...others], sizeOf);
      if (this.searchable < 0) {
        this.complete = false;
        break;
      }
      for (const remark of left) {
        const touch = findTouch(remark, before, [after, ...others]);
        if (touch) changes.set(remark, { at, touch });
      }
    }
    return changes;
  }
}
