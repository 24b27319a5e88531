// From version 3.2 on, Patchwork dates checks and events in its site's zone, and does not name the zone. It still dates
// mail in UTC, so the event of a patch's arrival shows how far ahead the site's clock was then.
import Type from 'typebox';
import { DAY_MS, HOUR_MS } from '../../store/time.ts';
import { Arrival, hasZone, parseTime, type Patch } from './answers.ts';
import type { PatchworkClient } from './client.ts';

const MINUTE_MS = 60_000;
/** Every zone is a whole number of these from UTC, and most mail arrives within one. */
const ZONE_STEP_MS = 15 * MINUTE_MS;
const ZONES = { westMs: -12 * HOUR_MS, eastMs: 14 * HOUR_MS };
/** git send-email dates a series' mails a second apart, and a sender's clock may be a little fast. */
const EARLY_MAIL_MS = 2 * MINUTE_MS;
/** One sender's clock may be wrong, and two mails may have been held together. */
const SENDERS_TO_AGREE = 3;
const ARRIVALS_PER_DAY = '100';
/** Summer time may have begun or ended since the arrivals. */
const DOUBT_MS = HOUR_MS;

export interface Moment {
  /** The best guess. */
  time: number;
  earliest: number;
  latest: number;
  isZoneKnown: boolean;
}

export class SiteClock {
  private readonly offsets = new Map<number, number | undefined>();
  private readonly patches: Map<number, Patch>;
  private hasEvents = true;

  constructor(
    private readonly client: PatchworkClient,
    private readonly project: number,
    patches: Patch[],
  ) {
    this.patches = new Map(patches.map((patch) => [patch.id, patch]));
  }

  /** The newest arrivals before a time on the site's clock. A site that fails to list them is not asked again. */
  private async listArrivals(before: number): Promise<Arrival[]> {
    if (!this.hasEvents) return [];
    const query = new URLSearchParams({
      project: String(this.project),
      category: 'patch-created',
      before: new Date(before).toISOString().slice(0, -'.000Z'.length),
      per_page: ARRIVALS_PER_DAY,
    });
    return this.client.get(`events/?${query.toString()}`, Type.Array(Arrival)).catch(() => {
      this.hasEvents = false;
      return [];
    });
  }

  private async measureOffset(before: number): Promise<number | undefined> {
    const senders = new Map<number, Set<number>>();
    for (const { date, payload } of await this.listArrivals(before)) {
      const patch = this.patches.get(payload?.patch?.id ?? 0);
      if (!patch) continue;
      const lead = parseTime(date) - parseTime(patch.date) + EARLY_MAIL_MS;
      const offset = Math.floor(lead / ZONE_STEP_MS) * ZONE_STEP_MS;
      if (!(offset >= ZONES.westMs && offset <= ZONES.eastMs)) continue;
      const agreeing = (senders.get(offset) ?? new Set()).add(patch.submitter.id);
      if (agreeing.size >= SENDERS_TO_AGREE) return offset;
      senders.set(offset, agreeing);
    }
    return undefined;
  }

  /** When the site's clock showed this date, or undefined if it is no date. It asks the site once for each day. */
  async read(date: string): Promise<Moment | undefined> {
    const shown = parseTime(date);
    if (Number.isNaN(shown)) return undefined;
    if (hasZone(date)) return { time: shown, earliest: shown, latest: shown, isZoneKnown: true };
    const dayEnd = (Math.floor(shown / DAY_MS) + 1) * DAY_MS;
    if (!this.offsets.has(dayEnd)) this.offsets.set(dayEnd, await this.measureOffset(dayEnd));
    const offset = this.offsets.get(dayEnd);
    if (offset === undefined)
      return {
        time: shown,
        earliest: shown - ZONES.eastMs,
        latest: shown - ZONES.westMs,
        isZoneKnown: false,
      };
    const time = shown - offset;
    return { time, earliest: time - DOUBT_MS, latest: time + DOUBT_MS, isZoneKnown: true };
  }
}
