import { encodedWordsOf, isUndecodable, keepBytes, withBinaryWords } from '../mail/charset.ts';
import { decodeHeaderText } from '../mail/header.ts';
import type { Mail } from '../mail/mail.ts';
import { parseMailbox } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { groupByCommit } from './commit-groups.ts';
import { readPatch, type Patch } from './patch.ts';
import type { Section } from './section.ts';
import { parseSubject } from './subject.ts';

/** One commit for git to make, and the sections that hold its diff. */
export interface Commit {
  patch: Patch;
  sections: Section[];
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
