import { encodedWordsOf, isUndecodable, keepBytes, withBinaryWords } from '../mail/charset.ts';
import { decodeHeaderText } from '../mail/header.ts';
import type { Mail } from '../mail/mail.ts';
import { parseMailbox } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { attachedSubject } from './attached.ts';
import { findDiffs } from './diff/find-diffs.ts';
import { preambleOf, readPatch, type Patch } from './patch.ts';
import type { Section } from './section.ts';
import { parseSubject } from './subject.ts';

/** One commit for git to make, and the sections that hold its diff. */
export interface Commit {
  patch: Patch;
  sections: Section[];
}

export const FORMAT_PATCH_START = /^>?From [0-9a-f]{40,64} Mon Sep 17 /;

/** Cuts the output of `git format-patch --stdout` into its commits. */
function splitSection(section: Section): Section[] {
  const { part, lines, files } = section;
  const starts = [0];
  files.slice(1).forEach(({ start }, at) => {
    const gap = files[at]?.end ?? start;
    const found = lines.slice(gap, start).findIndex((line) => FORMAT_PATCH_START.test(line));
    if (found >= 0) starts.push(gap + found);
  });
  if (starts.length === 1) return [section];
  const sent = section.bytes.toString('latin1').split('\n');
  return starts.map((start, at) => {
    const own = lines.slice(start, starts[at + 1]);
    const bytes = Buffer.from(sent.slice(start, starts[at + 1]).join('\n'), 'latin1');
    return { part, bytes, lines: own, files: findDiffs(own) };
  });
}

/** A diff with a subject of its own starts a commit. A bare diff belongs to the commit before it. */
function groupByCommit(sections: Section[]): Section[][] {
  const groups: Section[][] = [];
  let waiting: Section[] = [];
  for (const section of sections.flatMap(splitSection)) {
    waiting.push(section);
    if (section.files.length === 0) continue;
    const last = groups.at(-1);
    const { enclosure } = section.part;
    if (!last) groups.push(waiting);
    else if (preambleOf(section, waiting).subject === null) last.push(section);
    else
      groups.push(
        waiting.filter((each) => each === section || (enclosure && each.part.enclosure === enclosure)),
      );
    waiting = [];
  }
  return groups;
}

/** How many commits a mail has, and whether they are all of a numbered series. */
export function countCommits(sections: Section[]): { count: number; isWholeSeries: boolean } {
  const groups = groupByCommit(sections);
  if (groups.length < 2) return { count: groups.length, isWholeSeries: false };
  const subjects = groups.map((group) => {
    const first = group.find(({ files }) => files.length > 0);
    return first && attachedSubject(first, group);
  });
  const positions = new Set(subjects.flatMap((each) => (each?.index && each.total ? each.index : [])));
  return { count: groups.length, isWholeSeries: positions.size === subjects[0]?.total };
}

function isSectionUndecodable({ bytes, part }: Section): boolean {
  return isUndecodable({ bytes, charset: part.charset });
}

/** Text that could not be decoded is given to git as the bytes that were sent. */
function withOwnBytes(section: Section): Section {
  if (!isSectionUndecodable(section)) return section;
  const sent = section.bytes.toString('latin1').split('\n', section.lines.length);
  return { ...section, lines: sent.map((line, at) => (section.lines[at] ? keepBytes(line) : '')) };
}

function undecodableField({ header }: Mail, name: 'from' | 'subject'): string | null {
  return isUndecodable(encodedWordsOf(header.value(name))) ? withBinaryWords(header.value(name)) : null;
}

/** Returns the commits that a mail's patch stands for: one, unless several are attached. */
export function commitsOf({ mail, subject, sections }: Analysis, patch: Patch): Commit[] {
  const groups = groupByCommit(sections);
  const from = undecodableField(mail, 'from');
  const title = undecodableField(mail, 'subject');
  if (groups.length <= 1 && !from && !title && !sections.some(isSectionUndecodable))
    return [{ patch, sections }];

  const sender = from ? parseMailbox(from) : null;
  const name = sender?.name && sender.email === mail.from.email ? keepBytes(sender.name) : mail.from.name;
  const asSent = { ...mail, from: { ...mail.from, name } };
  const mailSubject = title ? parseSubject(keepBytes(decodeHeaderText(title))) : subject;
  return groups.map((group) => ({
    patch: readPatch(asSent, mailSubject, group.map(withOwnBytes)) ?? patch,
    sections: group,
  }));
}

/** The commits of a mail that has several, each as a patch of its own. Their text is decoded, unlike that for git. */
export function partsOf({ mail, subject, sections, commits }: Analysis): Patch[] {
  return commits ? groupByCommit(sections).flatMap((group) => readPatch(mail, subject, group) ?? []) : [];
}
