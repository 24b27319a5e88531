// Which sections of a mail make up each of its commits.
import { attachedSubject } from './attached.ts';
import { findDiffs } from './diff/find-diffs.ts';
import { preambleOf } from './patch.ts';
import type { Section } from './section.ts';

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
export function groupByCommit(sections: Section[]): Section[][] {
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
