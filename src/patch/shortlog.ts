// What a pull request says that it holds.
import type { Analysis } from './analyse.ts';
import { withoutQuotes } from './quotes.ts';

export interface ShortlogEntry {
  author: string;
  title: string;
}

export interface PullContents {
  /** Its last commit, and when that was committed. */
  tip: string | null;
  committed: number | null;
  shortlog: ShortlogEntry[];
  /** The names of the files in its diffstat, without their folders, which git abbreviates. */
  fileNames: string[];
}

/** The largest pull requests of the kernel have a few thousand commits and files. */
const MAX_ENTRIES = 10_000;
const MAX_LINE_LENGTH = 500;
const AUTHOR = /^(\S.*) \((\d+)\):$/;
const TIP =
  /\bfetch changes up to\s+([0-9a-f]{7,64})\b:?(?:\s{1,20}[^]{0,500}?\((\d{4}-\d\d-\d\d\s[\d:]{8}\s[+-]\d{4})\))?/;
const DIFFSTAT_LINE = /^ (\S[^|]*)\| +(?:\d|Bin)/;

function readShortlog(lines: string[]): ShortlogEntry[] {
  const entries: ShortlogEntry[] = [];
  let [author, left, indent] = ['', 0, 0];
  for (const line of lines) {
    const heading = AUTHOR.exec(line);
    const [depth, last] = [line.search(/\S/), entries.at(-1)];
    if (heading) [author, left, indent] = [heading[1] ?? '', Number(heading[2]), 0];
    else if (depth < 0) [left, indent] = [0, 0];
    // git indents the rest of a wrapped title further, and a mailer not at all.
    else if (last && indent > 0 && (depth === 0 || depth > indent)) last.title += ` ${line.trim()}`;
    else if (depth > 0 && left-- > 0) {
      entries.push({ author, title: line.trim() });
      indent = depth;
    }
  }
  return entries;
}

export function readPullContents({ sections }: Analysis): PullContents {
  const [first] = sections;
  const lines = withoutQuotes(first?.lines.slice(0, first.files[0]?.start) ?? []).map((line) =>
    line.slice(0, MAX_LINE_LENGTH).trimEnd(),
  );
  const [, tip = null, date = ''] = TIP.exec(lines.join('\n')) ?? [];
  // A rename is written as "src/{old.c => new.c}".
  const fileNames = lines.flatMap((line) => DIFFSTAT_LINE.exec(line)?.[1]?.match(/[^\s/{}]+(?=}? )/g) ?? []);
  return {
    tip,
    committed: Date.parse(date.replace(/\s/g, ' ')) || null,
    shortlog: readShortlog(lines).slice(0, MAX_ENTRIES),
    fileNames: [...new Set(fileNames)].slice(0, MAX_ENTRIES),
  };
}
