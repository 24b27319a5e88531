import { byDate, originOf, type SeriesMail } from './mail-facts.ts';
import { MAX_MISSING_LISTED } from './thresholds.ts';

/** The first positions up to the total that no mail fills. A "[PATCH 3/2]" does not make up for 1/2. */
export function listMissing(total: number | null, isFilled: (position: number) => boolean): number[] {
  const missing: number[] = [];
  for (let at = 1; at <= (total ?? 0) && missing.length < MAX_MISSING_LISTED; at++)
    if (!isFilled(at)) missing.push(at);
  return missing;
}

/** Patches that were sent as one piece of work. A patch sent alone is a series of one. */
export class Series {
  /** The mails as first sent, by position; the cover is at 0. */
  readonly positions = new Map<number, SeriesMail>();
  /** Later versions of single patches, with the position that each takes over. */
  readonly replacements: { position: number; mail: SeriesMail }[] = [];
  readonly sender: string;
  start = Infinity;
  end = -Infinity;
  private keyPosition = Infinity;
  private readonly patchVersions = new Set<number | null>();
  private readonly patchTotals = new Set<number | null>();

  /**
   * @param inReplyTo The nearest patch or cover above the first mail.
   * @param borrowsSubject The first mail is a reply, so the numbers in its subject are another mail's.
   */
  constructor(
    readonly first: SeriesMail,
    readonly inReplyTo: SeriesMail | null,
    readonly borrowsSubject: boolean,
  ) {
    this.sender = originOf(first);
    this.add(first, borrowsSubject ? 1 : positionOf(first));
  }

  add(mail: SeriesMail, position: number): void {
    const { version, total } = mail.seriesPart;
    this.positions.set(position, mail);
    this.keyPosition = Math.min(this.keyPosition, position);
    if (position > 0) {
      this.patchVersions.add(version);
      this.patchTotals.add(total);
    }
    this.start = Math.min(this.start, mail.date ?? 0);
    this.end = Math.max(this.end, mail.date ?? 0);
  }

  get isNumbered(): boolean {
    return this.first.seriesPart.index !== null && !this.borrowsSubject;
  }

  /** The cover's version, unless all patches agree on a higher one: the cover was then reused as it was. */
  get version(): number | null {
    const ofCover = this.cover?.seriesPart.version ?? null;
    const ofPatches = [...this.patchVersions].find((each) => each !== null) ?? null;
    const isCoverStale = this.patchVersions.size === 1 && (ofPatches ?? 0) > (ofCover ?? 0);
    const version = isCoverStale ? ofPatches : (ofCover ?? ofPatches);
    return this.borrowsSubject && version === this.inReplyTo?.seriesPart.version ? null : version;
  }

  /** A cover is often reused from the last version, so a total that all patches agree on comes first. */
  get total(): number | null {
    if (this.borrowsSubject) return null;
    const [agreed] = this.patchTotals.size === 1 ? this.patchTotals : [];
    return agreed ?? this.first.seriesPart.total;
  }

  get cover(): SeriesMail | undefined {
    return this.positions.get(0);
  }

  /** The mail that names the series: its cover, or else its first patch, but never a replacement. */
  get key(): SeriesMail {
    return this.positions.get(this.keyPosition) ?? this.first;
  }

  get missing(): number[] {
    return listMissing(this.total, (at) => this.positions.has(at));
  }

  get isComplete(): boolean {
    return this.positions.size > (this.cover ? 1 : 0) && this.missing.length === 0;
  }

  /** The mail at each position once replacements are applied, in order. */
  current(): Map<number, SeriesMail> {
    const current = new Map([...this.positions].sort(([a], [b]) => a - b));
    for (const { position, mail } of this.replacements.toSorted((a, b) => byDate(a.mail, b.mail))) {
      current.set(position, mail);
    }
    return current;
  }
}

/** A cover is at position 0, and a patch without a number is at 1. */
export function positionOf({ kind, seriesPart }: SeriesMail): number {
  return kind === 'patch' ? seriesPart.index || 1 : 0;
}
