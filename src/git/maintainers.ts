// Reads a MAINTAINERS file in the form of the Linux kernel's. docs/reviewers.md gives the rules in words.
import { parseTypedPerson } from '../mail/person.ts';

export type MaintainerRole = 'maintainer' | 'reviewer';

/** An F: or X: line, in the form in which SQL tests a path. */
export interface PathPattern {
  excludes: boolean;
  /** What comes before its first wildcard. */
  prefix: string;
  /** The folders in the prefix, by which it is looked up. */
  folder: string;
  /** The rest, for LIKE with `!` as the escape. */
  rest: string;
  /** How many slashes a path must have, or null for any number. */
  slashes: number | null;
  /** How many of its characters are neither wildcards nor slashes. It is 0 for a catch-all. */
  specificity: number;
}

export interface MaintainersSection {
  title: string;
  people: { role: MaintainerRole; name: string | null; address: string }[];
  patterns: PathPattern[];
}

/** These bound what one path is tested against. The kernel's file is well within them. */
const MAX_LINE_LENGTH = 300;
const MAX_REST_LENGTH = 64;
const MAX_PATTERNS_PER_FOLDER = 2000;
const MAX_WILDCARD_PATTERNS_PER_FOLDER = 300;
const MAX_PEOPLE_PER_SECTION = 30;

export const folderOf = (path: string) => path.slice(0, path.lastIndexOf('/') + 1);

function parsePattern(text: string, excludes: boolean): PathPattern {
  const prefix = /^[^*?]*/.exec(text)?.[0] ?? '';
  const rest = text.slice(prefix.length).replace(/[!%_]/g, '!$&').replaceAll('?', '_');
  return {
    excludes,
    prefix,
    folder: folderOf(prefix),
    rest: `${rest}*`.replace(/\*+/g, '%'),
    slashes: text.endsWith('/') || text.includes('**') ? null : text.split('/').length - 1,
    specificity: text.replace(/[*?/]/g, '').length,
  };
}

interface Paragraph {
  title: string;
  fields: { key: string; value: string }[];
}

/** Only a field at the start of a line counts, since the file's introduction indents its examples. */
function readParagraphs(text: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let current: Paragraph | undefined;
  for (const whole of text.replaceAll('\0', '').split('\n')) {
    const line = whole.trimEnd();
    if (line.length > MAX_LINE_LENGTH || line.startsWith('#')) continue;
    const key = /^([A-Z]):/.exec(line)?.[1];
    if (line === '') current = undefined;
    else if (!current || (!key && /^\S/.test(line) && current.fields.length > 0))
      paragraphs.push((current = { title: key ? '' : line.trim(), fields: [] }));
    if (key) current?.fields.push({ key, value: line.slice(2).trim() });
  }
  return paragraphs;
}

/** Returns a test that passes patterns until their folder has too many. */
function limitPatterns(): (pattern: PathPattern) => boolean {
  const counts = new Map<string, number>();
  return ({ folder, rest }) => {
    const isWild = rest !== '%';
    const count = (counts.get(`${isWild} ${folder}`) ?? 0) + 1;
    counts.set(`${isWild} ${folder}`, count);
    const limit = isWild ? MAX_WILDCARD_PATTERNS_PER_FOLDER : MAX_PATTERNS_PER_FOLDER;
    return count <= limit && rest.length <= MAX_REST_LENGTH;
  };
}

/** The sections that have both people and files. */
export function parseMaintainers(text: string): MaintainersSection[] {
  const paragraphs = readParagraphs(text);
  const addressOf = (value: string) => parseTypedPerson(value).email?.toLowerCase();
  const lists = new Set(
    paragraphs.flatMap(({ fields }) =>
      fields.flatMap(({ key, value }) => (key === 'L' ? addressOf(value) : [])),
    ),
  );
  const isWithinLimits = limitPatterns();
  return paragraphs.flatMap(({ title, fields }) => {
    const valuesOf = (wanted: string) => fields.flatMap(({ key, value }) => (key === wanted && value) || []);
    const peopleOf = (key: string, role: MaintainerRole) =>
      valuesOf(key).flatMap((value) => {
        const address = addressOf(value);
        return address && !lists.has(address) ? { role, name: parseTypedPerson(value).name, address } : [];
      });
    const people = [...peopleOf('M', 'maintainer'), ...peopleOf('R', 'reviewer')];
    if (people.length === 0) return [];
    // Some projects mark the section for the whole tree with a star in its title, and give it no files.
    const files = valuesOf('F').length === 0 && /^\*\s/.test(title) ? ['**'] : valuesOf('F');
    const patterns = [
      ...valuesOf('X').map((value) => parsePattern(value, true)),
      ...files.map((value) => parsePattern(value, false)),
    ];
    const kept = patterns.filter(isWithinLimits);
    // Without one of its exclusions, a section would claim too much.
    const isSound = patterns.every((each, at) => !each.excludes || kept[at] === each);
    return isSound && kept.some(({ excludes }) => !excludes)
      ? {
          title: title.replace(/^\*\s+/, ''),
          people: people.slice(0, MAX_PEOPLE_PER_SECTION),
          patterns: kept,
        }
      : [];
  });
}
