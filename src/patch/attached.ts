// Several patch files in one mail: their order, and which of them are one change for different branches.
import { isAttachment } from '../mail/mail.ts';
import type { Warning } from '../mail/warning.ts';
import { preambleOf, versionInName } from './patch.ts';
import type { Section } from './section.ts';
import { parseSubject, type Subject } from './subject.ts';

/** `git format-patch` puts this number before the title, whose words name no branch. */
const NUMBERED_NAME = /^(.*?)(?<!\d)(0\d{3})-/;
const MAIN_BRANCH = /(?<![a-z])(?:master|main|trunk|head)(?![a-z])/i;
const OTHER_BRANCH =
  /(?<![a-z])(?:(?:rel(?:ease)?|pg|gcc|emacs|branch|stable|backport)[-_]?\d+(?:[._]\d+)?|stable|backport|back-?branch(?:es)?|\d+\.(?:\d+|x))(?![a-z])/i;

/** The subject that a diff has of its own, as the output of `git format-patch` does. */
export function attachedSubject(section: Section, sections: Section[]): Subject | null {
  const { subject } = preambleOf(section, sections);
  const own = subject === null ? null : parseSubject(subject);
  return own && !own.isReply ? { ...own, version: own.version ?? versionInName(section) } : null;
}

function describe(section: Section, sections: Section[]) {
  const subject = attachedSubject(section, sections);
  const [, beforeNumber, number] = NUMBERED_NAME.exec(section.part.name ?? '') ?? [];
  const label = [beforeNumber ?? section.part.name, ...(subject?.prefixes ?? [])].join(' ');
  const isMain = MAIN_BRANCH.test(label);
  return {
    section,
    title: subject?.title,
    index: subject?.index ?? (number === undefined ? null : Number(number)),
    isMain,
    branch: isMain ? '' : (OTHER_BRANCH.exec(label)?.[0].toLowerCase() ?? ''),
  };
}

type PatchFile = ReturnType<typeof describe>;

/** The files that make the change again, after the files for the main branch, or else the first branch, made it. */
function findVariants(files: PatchFile[]): Set<Section> {
  const branch = files.some((file) => file.branch === '') ? '' : files[0]?.branch;
  const rank = (file: PatchFile) => (file.isMain ? 0 : file.branch === branch ? 1 : 2);
  const [changed, made] = [new Set<string>(), new Set<string>()];
  const [variants, otherBranches] = [new Set<Section>(), new Set<string>()];
  for (const file of files.toSorted((a, b) => rank(a) - rank(b))) {
    const paths = file.section.files.map(({ path }) => path);
    const step = file.title && `${file.index ?? 1} ${file.title}`;
    const isOtherBranch = file.branch !== branch;
    const repeats = (isOtherBranch || (!!step && made.has(step))) && paths.some((path) => changed.has(path));
    if (repeats || otherBranches.has(file.branch)) {
      variants.add(file.section);
      if (isOtherBranch) otherBranches.add(file.branch);
      continue;
    }
    for (const path of paths) changed.add(path);
    if (step) made.add(step);
  }
  return variants;
}

/** Makes plain text of the variants, and puts the other files in the order of their numbers, which mailers do not keep. */
export function arrangeAttached(sections: Section[]): Section[] {
  const attached = sections.filter(
    ({ part, files }) => files.length > 0 && !part.enclosure && isAttachment(part),
  );
  if (attached.length < 2) return sections;
  const files = attached.map((section) => describe(section, sections));
  const variants = findVariants(files);
  const kept = files.filter(({ section }) => !variants.has(section));
  const isNumbered = new Set(kept.flatMap(({ index }) => index ?? [])).size === kept.length;
  const ordered = isNumbered ? kept.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)) : kept;
  const moved = new Map(kept.map(({ section }, at) => [section, ordered[at]?.section]));
  return sections.map((section) =>
    variants.has(section) ? { ...section, files: [], isVariant: true } : (moved.get(section) ?? section),
  );
}

export function variantWarnings(sections: Section[]): Warning[] {
  const names = sections.flatMap(({ isVariant, part }) => (isVariant ? (part.name ?? 'an attachment') : []));
  if (names.length === 0) return [];
  const message = `the mail has variants for other branches, which are left out of the patch: ${names.join(', ')}`;
  return [{ code: 'variants', message }];
}
