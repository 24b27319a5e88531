import { unescape } from 'node:querystring';
import { identityOf, type Person } from '../mail/person.ts';
import type { Analysis } from './analyse.ts';
import { withoutQuotes } from './quotes.ts';
import { joinLines } from './section.ts';

/** What a patch or cover says that it grew from. Each is only its sender's claim. */
export interface EarlierWork {
  /** The Message-IDs in Supersedes trailers. */
  supersedes?: string[];
  /** The Message-IDs in links to a list's archive. */
  links?: string[];
  /** The people in trailers such as Original-patch-by. */
  basedOn?: Person[];
}

/** Enough for a changelog that links each earlier version, and it bounds the lookups for one mail. */
const MAX_NAMED = 8;
const MAX_LINE_LENGTH = 500;
const BASED_ON = /^(?:original(?:ly)?|based-on)-(?:[a-z-]+-)?by$|^co-(?:developed|authored)-by$/i;
const SUPERSEDES = /^ {0,3}super[sc]edes: *(\S.*)/i;
/** A quick test that spares the many trailers, whose addresses look like Message-IDs. */
const MAY_NAME_MAIL = /:\/\/|edes:/i;

/** Archives put the Message-ID in the path, as in https://lore.kernel.org/ltp/ID/T/#u. */
export function linkedIds(line: string): string[] {
  return (line.match(/https?:\/\/[^\s<>()"]+/g) ?? []).flatMap((url) => {
    const segments = unescape(url.replace(/[#?].*/, '')).split('/');
    const id = segments.slice(3).find((segment) => segment.includes('@'));
    return id?.replace(/[.,;\]]+$/, '') ?? [];
  });
}

function supersededIds(line: string): string[] {
  const value = SUPERSEDES.exec(line)?.[1] ?? '';
  return value.includes('://') ? linkedIds(value) : (value.match(/[^\s<>,]+@[^\s<>,]+/g) ?? []);
}

/** Reads the text before the diff, since people name earlier versions in the message and below it alike. */
export function readEarlierWork({
  sections,
  trailers,
}: Pick<Analysis, 'sections' | 'trailers'>): EarlierWork {
  const lines = joinLines(
    sections.map(({ lines: all, files }) => withoutQuotes(all.slice(0, files[0]?.start))),
  ).filter(
    (line) =>
      line.length <= MAX_LINE_LENGTH &&
      MAY_NAME_MAIL.test(line) &&
      (line.includes('@') || line.includes('%40')),
  );
  const [supersedes = [], links = []] = [supersededIds, linkedIds].map((idsIn) =>
    [...new Set(lines.flatMap(idsIn))].slice(0, MAX_NAMED),
  );
  const basedOn = trailers
    .filter((trailer) => BASED_ON.test(trailer.key) && identityOf(trailer))
    .slice(0, MAX_NAMED)
    .map(({ name, email }) => ({ name, email }));
  return {
    ...(supersedes.length > 0 && { supersedes }),
    ...(links.length > 0 && { links }),
    ...(basedOn.length > 0 && { basedOn }),
  };
}
