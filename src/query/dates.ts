const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const UNIT_MS = new Map(
  Object.entries({
    second: SECOND_MS,
    minute: MINUTE_MS,
    hour: HOUR_MS,
    day: DAY_MS,
    week: 7 * DAY_MS,
    month: 30 * DAY_MS,
    year: 365 * DAY_MS,
  }),
);
const CALENDAR = /^(\d{4})(?:[-/]?(\d\d)(?:[-/]?(\d\d)(?:[t .]?(\d\d):?(\d\d)(?::?(\d\d))?)?)?)?$/;
/** ISO 8601 allows a fraction of a second and a zone after the time of day. */
const TIME_SUFFIX =
  /(?<=[t .]\d\d:?\d\d(?::?\d\d)?|^\d{12}|^\d{14})(?:\.\d{1,9})? ?(?:z|([+-])([01]\d):?([0-5]\d))$/;

/** The time that a typed date stands for, in UTC: all of 2019, all of a day, or one second. */
export interface Period {
  start: number;
  end: number;
}

function calendarPeriod(text: string): Period | null {
  const [, sign, hours = 0, minutes = 0] = TIME_SUFFIX.exec(text) ?? [];
  const offset = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  const given = CALENDAR.exec(text.replace(TIME_SUFFIX, ''))?.slice(1).filter(Boolean).map(Number);
  if (!given) return null;
  const toTime = ([year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0]: number[]) =>
    Date.UTC(year, month - 1, day, hour, minute, second);
  const start = toTime(given);
  const actual = new Date(start).toISOString().split(/\D/).map(Number);
  if (given.some((number, at) => number !== actual[at])) return null;
  return { start: start - offset, end: toTime(given.with(-1, (given.at(-1) ?? 0) + 1)) - offset };
}

/** The dates, in ISO's form, that a text such as 1/2/2020 or 2020-2-1 can mean. Nobody who writes dots puts the month first. */
export function readingsOf(text: string): string[] {
  const [, a = '', mark, b = '', c = ''] = /^(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})$/.exec(text.trim()) ?? [];
  const orders =
    a.length === 4 ? [[a, b, c]] : c.length === 4 ? [[c, b, a], ...(mark === '.' ? [] : [[c, a, b]])] : [];
  const dates = orders.map((numbers) => numbers.map((number) => number.padStart(2, '0')).join('-'));
  return [...new Set(dates)].filter((date) => calendarPeriod(date));
}

/**
 * Reads a date such as "2019-03", "yesterday" or "2.weeks.ago", or returns null if the text is not a date.
 */
export function parsePeriod(typed: string, now: number): Period | null {
  const text = typed.trim().toLowerCase();
  const instant = (time: number) => ({ start: time, end: time + SECOND_MS });
  const today = now - (now % DAY_MS);
  if (text === 'now') return instant(now);
  if (text === 'today') return { start: today, end: today + DAY_MS };
  if (text === 'yesterday') return { start: today - DAY_MS, end: today };
  if (/^@?\d{9,10}$/.test(text)) return instant(Number(text.replace('@', '')) * SECOND_MS);

  const relative = /^(\d{1,5}|last)[. ]([a-z]+?)s?(?:[. ]ago)?$/.exec(text);
  const unit = UNIT_MS.get(relative?.[2] ?? '');
  if (relative && unit) return instant(now - (relative[1] === 'last' ? 1 : Number(relative[1])) * unit);
  const [reading, ...others] = readingsOf(text);
  return calendarPeriod(reading && others.length === 0 ? reading : text);
}
