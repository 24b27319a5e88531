import type { Part } from './parts.ts';
import type { Text } from './text.ts';

/** RFC 1153 puts 70 dashes after the list of topics, and 30 after each mail. */
const AFTER_TOPICS = '-'.repeat(70);
const AFTER_MAIL = '-'.repeat(30);
const RULE = /^[-_=]{20,}$/;
/** The header of an enclosed mail lies within this many lines after its rule. */
const HEADER_LINES = 10;

function opensMail(lines: string[], at: number): boolean {
  if (!RULE.test(lines[at] ?? '')) return false;
  const header = lines.slice(at + 1, at + 1 + HEADER_LINES);
  // Mailman translates the names of the fields, but always numbers the mails.
  if (header[0] === '' && /^\p{L}+ ?: \d+$/u.test(header[1] ?? '')) return true;
  return ['From:', 'Subject:'].every((name) => header.some((line) => line.startsWith(name)));
}

/** Whether a mail is a list's bundle of other people's mails, in MIME or in plain text. */
export function isDigest(subject: string, parts: Part[], [body]: Text[]): boolean {
  if (parts.some(({ inDigest }) => inDigest)) return true;
  if (!body || /\[[^\]]{0,40}\bpatch\b|^re:/i.test(subject)) return false;
  const { lines } = body;
  if (/\bdigest\b/i.test(subject) && lines.filter((_, at) => opensMail(lines, at)).length > 1) return true;
  const topicsEnd = lines.indexOf(AFTER_TOPICS);
  return topicsEnd >= 0 && opensMail(lines, topicsEnd) && lines.includes(AFTER_MAIL, topicsEnd);
}
