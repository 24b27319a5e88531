// Which rule delegates a patch. docs/triage.md gives this in words.
import { greatest, groups } from 'd3-array';

export interface PathRule {
  path: string;
  delegate: string;
}

/** `*` stands for any characters. A regular expression would let a mail's long path make this slow. */
function matchesWhole(pattern: string, file: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return file === first;
  if (!file.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = file.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return file.length - last.length >= at && file.endsWith(last);
}

/** A path is counted from the top of the tree, and a folder covers all that is under it. */
function covers(path: string, file: string): boolean {
  return matchesWhole(path, file) || matchesWhole(`${path.replace(/\/$/, '')}/*`, file);
}

/** Each file goes by the longest rule that covers it, and the patch goes to the person with the most files. */
export function chooseRule<Rule extends PathRule>(rules: Rule[], files: string[]): Rule | undefined {
  const longestFirst = rules.toSorted((a, b) => b.path.length - a.path.length);
  const ofFiles = files
    .flatMap((file) => longestFirst.find(({ path }) => covers(path, file)) ?? [])
    .sort((a, b) => longestFirst.indexOf(a) - longestFirst.indexOf(b));
  return greatest(
    groups(ofFiles, ({ delegate }) => delegate),
    ([, own]) => own.length,
  )?.[1][0];
}
