export const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

// prettier-ignore
const ZONE_HOURS = new Map(Object.entries({
  edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8, akst: -9, akdt: -8, hst: -10,
  bst: 1, west: 1, cet: 1, met: 1, mez: 1, cest: 2, mest: 2, mesz: 2, eet: 2, eest: 3, idt: 3, msk: 3, msd: 4,
  hkt: 8, sgt: 8, jst: 9, kst: 9, aest: 10, aedt: 11, nzst: 12, nzdt: 13,
}));

/** The form that RFC 5322 asks for, and that nearly all mail has. */
const STANDARD = new RegExp(
  String.raw`^\s*(?:[a-z]{3}, {1,2})?(\d\d?) (${MONTHS.join('|')}) ([12]\d{3}) (\d\d):(\d\d):(\d\d) ([+-])(0\d|1[0-4])(\d\d)(?: \([a-z]+\))?$`,
);
const TIME = /(\d{1,2}):(\d{1,2})(?::(\d{1,2})(?:\.\d+)?)?(?: ?([ap])m\b)?/;
const OFFSET = /([+-])(\d{1,2}):?(\d\d)?(?!\d)/;
const DOTTED_TIME = / (\d\d?)\.(\d\d)\.(\d\d)\b/;
const COMMENT = /\([^()]*\)/g;
const MAX_OFFSET_HOURS = 14;
const MAX_DATE_LENGTH = 200;
const MIN_YEAR = 1970;
/** A zone offset must not carry a date into a five-digit year. */
const MAX_YEAR = 9998;

type Day = [year: number, month: number, day: number];
type Time = [hour: number, minute: number, second: number];

function zoneOffsetMinutes(afterTime: string, comments: string): number {
  const offset = OFFSET.exec(afterTime);
  if (offset && Number(offset[2]) <= MAX_OFFSET_HOURS) {
    return (offset[1] === '-' ? -1 : 1) * (Number(offset[2]) * 60 + Number(offset[3] ?? 0));
  }
  // A zone in a comment, such as "(PDT)", counts only when the date has no other zone.
  const names: string[] = afterTime.match(/[a-z]+/g) ?? comments.match(/[a-z]+/g) ?? [];
  const hours = names.map((name) => ZONE_HOURS.get(name)).find((found) => found !== undefined);
  return ((hours ?? 0) + (names.includes('dst') ? 1 : 0)) * 60;
}

function calendarDay(text: string): Day | null {
  const iso = /(\d{4})[-/](\d\d)[-/](\d\d)/.exec(text);
  if (iso) return [Number(iso[1]), Number(iso[2]) - 1, Number(iso[3])];
  const month = (text.match(/[a-z]{3,}/g) ?? [])
    .map((word) => MONTHS.indexOf(word.slice(0, 3)))
    .findLast((index) => index >= 0);
  const [day, year] = (text.match(/\d+/g) ?? []).map(Number);
  if (month === undefined || day === undefined || year === undefined) return null;
  // RFC 5322, section 4.3, says how to read a year of two or three digits.
  return [year < 50 ? year + 2000 : year < 1000 ? year + 1900 : year, month, day];
}

/** A time, and how many minutes ahead of UTC its writer's clock was. */
export interface ZonedDate {
  date: Date;
  zone: number;
}

function toZonedDate([year, month, day]: Day, [hour, minute, second]: Time, zone: number): ZonedDate | null {
  const midnight = new Date(Date.UTC(year, month, day));
  const dayExists = midnight.getUTCMonth() === month && midnight.getUTCDate() === day;
  if (!dayExists || year < MIN_YEAR || year > MAX_YEAR || hour > 23 || minute > 59 || second > 60) {
    return null;
  }
  return { date: new Date(midnight.getTime() + ((hour * 60 + minute - zone) * 60 + second) * 1000), zone };
}

function parseLooseDate(written: string): ZonedDate | null {
  const text = written.replace(COMMENT, ' ').replace(DOTTED_TIME, ' $1:$2:$3');
  const time = TIME.exec(text);
  const afterTime = time ? text.slice(time.index + time[0].length) : '';
  const day = calendarDay(`${text.slice(0, time?.index)} ${afterTime.replace(OFFSET, '')}`);
  if (!day) return null;
  const [clockHour = 0, minute = 0, second = 0] = [1, 2, 3].map((at) => Number(time?.[at] ?? 0));
  const hour = time?.[4] ? (clockHour % 12) + (time[4] === 'p' ? 12 : 0) : clockHour;
  const zone = zoneOffsetMinutes(afterTime, written.match(COMMENT)?.join() ?? '');
  return toZonedDate(day, [hour, minute, second], zone);
}

/**
 * Reads a Date header. A missing or unknown zone counts as UTC, as RFC 5322 advises. mailparser and
 * `Date.parse` take a missing zone from the process and reject names such as CEST, and mailparser then
 * returns the current time.
 */
export function parseZonedDate(value: string): ZonedDate | null {
  const written = value.slice(0, MAX_DATE_LENGTH).toLowerCase();
  const standard = STANDARD.exec(written);
  if (!standard) return parseLooseDate(written);
  const [, day, month = '', year, hour, minute, second, sign, zoneHours, zoneMinutes] = standard;
  return toZonedDate(
    [Number(year), MONTHS.indexOf(month), Number(day)],
    [Number(hour), Number(minute), Number(second)],
    (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes)),
  );
}

export function parseMailDate(value: string): Date | null {
  return parseZonedDate(value)?.date ?? null;
}

/** Writes a Date header. */
export function formatMailDate({ date, zone }: ZonedDate): string {
  const offset = String(Math.floor(Math.abs(zone) / 60) * 100 + (Math.abs(zone) % 60)).padStart(4, '0');
  const clock = new Date(date.getTime() + zone * 60_000);
  return clock.toUTCString().replace('GMT', `${zone < 0 ? '-' : '+'}${offset}`);
}

/** A wrong time zone puts a date up to a day ahead. Only a later one is treated as false. */
const MAX_AHEAD_MS = 24 * 3_600_000;

/** Whether a date cannot be true of a mail that had arrived by `received`. */
export function isFutureDate(date: Date | null, received: number): boolean {
  return date !== null && date.getTime() > received + MAX_AHEAD_MS;
}
