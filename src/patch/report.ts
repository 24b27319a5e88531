// Reads the mails in which programs say that patches were applied, or that a pull request was merged.
// Anyone can write one. Whether it counts is decided later, by its sender.
import type { Mail } from '../mail/mail.ts';
import { parseMailbox, parseTypedPerson, type Person } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { isQuoted, withoutQuotes } from './quotes.ts';
import { parseSubject } from './subject.ts';

export interface ReportedPatch {
  title: string;
  index: number | null;
  commit: string | null;
}

export interface Report {
  tree: string | null;
  patches: ReportedPatch[];
  /** Present if it repeats its one patch, and so identifies it without answering it. */
  author?: Person;
  /** Present for a stable queue, as in "5.10". */
  release?: string;
  /** Present if it is about the pull request that it answers. `url` and `tip` are what it repeats of that. */
  merge?: { commit: string | null; url: string | null; tip: string | null };
}

const OPENING_LINES = 6;
const MAX_LINE_LENGTH = 500;
const MAX_PATCHES = 1000;

const TRACKER_OPENING = /^The pull request you sent on /;
const TRACKER_MERGE = /^has been merged into (\S+?):?$/;
const PATCHWORK_OPENING =
  /^This (?:patch|series|pull request) was applied to (\S+?(?: \([^()]+\))?)[:.]?(?: |$)/;
const PATCHWORK_ENTRY = /^ {1,4}- (\S.*)/;
const B4_ENTRY = /^\[\d+\/\d+\] \S/;
const B4_MERGE = /^merge commit: /;
const APPLIED = /\b(?:applied|merged|queued|pushed|picked|pulled)\b/i;
const TAKEN_BACK = /\b(?:not|never|dropp(?:ed|ing)|revert(?:ed|ing)|unapplied)\b|n't\b/i;
const TO_COME = /\b(?:will|would|to|can|may) be (?:applied|merged|queued|pushed|picked|pulled)\b/gi;
const B4_TREE =
  /\b(?:applied|merged|queued|pushed) (?:in)?to:?\s+(?:the )?(\S*[^\s.,!:](?: \(\S+\)|(?<=\.git) [\w/.-]*\w)?)/i;
const SHORT_LINK = /\/\/git\.kernel\.org\/(\S+)\/c\//;
const COMMIT = /^\s*(?:(?:merge )?commit: +|https?:\/\/\S*[/=])([0-9a-f]{7,64})\/?$/;
const ADDED_SUBJECT =
  /^(?:patch|applied) "(.+)" (?:(?:has been |was )?(?:added|applied) )?to (?:the )?(\S+)(?: tree)?$/i;
const STABLE_TREE = /^(\d+\.\d+)-stable$/;
const TIP_SUBJECT = /\[tip: ?([^\]\s]+)\]/;

const commitIn = (line = '') => COMMIT.exec(line)?.[1] ?? null;

function firstMatch(lines: string[], pattern: RegExp): string | null {
  return pattern.exec(lines.find((line) => pattern.test(line)) ?? '')?.[1] ?? null;
}

function toPatch(subject: string, commit: string | null): ReportedPatch {
  const { title, index } = parseSubject(subject);
  return { title, index, commit };
}

/** Reads a list in which each patch is followed by its commit. One with none may not have been applied. */
function readSummary(lines: string[], subjectIn: (line: string) => string | undefined): ReportedPatch[] {
  return lines
    .flatMap((line, at) => {
      const subject = subjectIn(line);
      const commit = subject && commitIn(lines[at + 1]);
      return subject && commit ? toPatch(subject, commit) : [];
    })
    .slice(0, MAX_PATCHES);
}

function readTracker({ header }: Mail, lines: string[], own: string[]): Report | null {
  const at = own.findIndex((line) => TRACKER_MERGE.test(line));
  const url = lines.find(isQuoted)?.match(/[^>\s]+/)?.[0];
  if (at < 0 || !url) return null;
  const tip = /^[0-9a-f]{40,64}$/.exec(header.value('x-pr-tracked-commit-id').trim())?.[0] ?? null;
  return {
    tree: firstMatch(own, TRACKER_MERGE),
    patches: [],
    merge: { commit: commitIn(own[at + 1]), url, tip },
  };
}

function readPatchwork(own: string[]): Report {
  return {
    tree: firstMatch(own, PATCHWORK_OPENING),
    patches: readSummary(own, (line) => PATCHWORK_ENTRY.exec(line)?.[1]),
  };
}

/** Maintainers word b4's thank-you as they like, but its summary has one form. */
function readThanks(own: string[]): Report | null {
  const start = own.findIndex((line) => B4_ENTRY.test(line) || B4_MERGE.test(line));
  const words = own
    .slice(0, Math.max(0, start))
    .filter((line) => !line.endsWith(' wrote:'))
    .join('\n');
  if (!APPLIED.test(words.replace(TO_COME, '')) || TAKEN_BACK.test(words)) return null;
  const merge = commitIn(own.find((line) => B4_MERGE.test(line)));
  return {
    tree: B4_TREE.exec(words)?.[1] ?? firstMatch(own.slice(start), SHORT_LINK),
    patches: readSummary(own, (line) => (B4_ENTRY.test(line) ? line : undefined)),
    ...(merge && { merge: { commit: merge, url: null, tip: null } }),
  };
}

function withAuthor(report: Report, own: string[]): Report {
  const author = firstMatch(own, /^(?:Author|From): +(.+)/);
  return author ? { ...report, author: parseTypedPerson(author) } : report;
}

function readAdded(title: string, tree: string, lines: string[]): Report {
  const release = STABLE_TREE.exec(tree)?.[1];
  // A stable queue holds patches, so the commit that its mail names is the upstream one.
  if (release) return { tree, release, patches: [toPatch(title, null)] };
  const commit = firstMatch(lines, /^>?From ([0-9a-f]{40,64}) Mon Sep 17/);
  return withAuthor({ tree, patches: [toPatch(title, commit)] }, withoutQuotes(lines));
}

function readTip(branch: string, subject: string, own: string[]): Report | null {
  const commit = firstMatch(own, /^Commit-ID: +([0-9a-f]{40,64})$/);
  return commit ? withAuthor({ tree: `tip (${branch})`, patches: [toPatch(subject, commit)] }, own) : null;
}

function readAnyForm({ mail, sections }: Analysis): Report | null {
  const subject = mail.subject?.slice(0, MAX_LINE_LENGTH) ?? '';
  const { title, isReply, isTagged } = parseSubject(subject);
  const written = sections[0]?.lines ?? [];
  const lines = () => written.map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());
  const own = () => withoutQuotes(lines());
  if (!isReply) {
    const [added, branch] = [ADDED_SUBJECT.exec(title), TIP_SUBJECT.exec(subject)?.[1]];
    if (branch) return readTip(branch, subject, own());
    return added && !isTagged ? readAdded(added[1] ?? '', added[2] ?? '', lines()) : null;
  }
  const opening = written.slice(0, OPENING_LINES).map((line) => line.slice(0, MAX_LINE_LENGTH));
  if (opening.some((line) => TRACKER_OPENING.test(line))) return readTracker(mail, lines(), own());
  if (opening.some((line) => PATCHWORK_OPENING.test(line))) return readPatchwork(own());
  const isSummary = (line: string) =>
    line[0] === '[' ? B4_ENTRY.test(line) : line[0] === 'm' && B4_MERGE.test(line);
  return written.some(isSummary) ? readThanks(own()) : null;
}

/** Where a list rewrote From, the sender is read from fields that anyone can write. */
export function isFromItsSender({ header, from, relay }: Mail): boolean {
  return relay === null && from.email !== null && parseMailbox(header.value('from')).email === from.email;
}

export function readReport(analysis: Analysis): Report | null {
  const report = readAnyForm(analysis);
  return report && (report.merge || report.patches.length > 0) && isFromItsSender(analysis.mail)
    ? report
    : null;
}
