// The lines in which a patch or cover names what must be applied before it.
import type { Analysis } from './analyse.ts';
import { linkedIds } from './earlier-work.ts';
import { withoutQuotes } from './quotes.ts';
import { proseLines } from './section.ts';

const PREREQUISITE_KINDS = [
  'message-id',
  'patch-id',
  'change-id',
  'patchwork-series',
  'patchwork-patch',
  'patchwork-cover',
  'commit',
  'url',
] as const;

/** One thing that a mail says it needs. It is only its sender's claim. */
export interface Prerequisite {
  kind: (typeof PREREQUISITE_KINDS)[number];
  value: string;
  /** The revision that a change-id names. */
  version?: number;
  /** Present on b4's lines that name a series. b4 lists that series' patch ids under such a line. */
  isExpanded?: true;
}

/** git writes a line for each patch, so this allows for a few long series. */
export const MAX_PREREQUISITES = 200;
const MAX_LINE_LENGTH = 500;

const LINE = /^ {0,3}(prerequisite-(?:patch|message|change)-id|depends[- ]on|based-on) ?:\s*(.*)/i;
const MESSAGE_ID = /^(?:id:|message-id: *)?<?([^\s<>@]+@[^\s<>,]*[^\s<>,.;])/i;
const COMMIT = /^(?:commit )?([0-9a-f]{7,64})(?:\.?$| *[("])/i;
const PATCHWORK_ID = /^(series|patch)-(\d{1,9})\b/i;
const PATCHWORK_URL = /[?&](series)=(\d{1,9})\b|\/(series|patch|cover)(?:es|s)?\/(\d{1,9})(?:[/?#]|$)/;
const GERRIT_CHANGE_ID = /^I[0-9a-f]{40}\b/;

function patchworkId(match: RegExpExecArray | null): Prerequisite | undefined {
  const [type, id] = match?.slice(1).filter(Boolean) ?? [];
  const kind = PREREQUISITE_KINDS.find((each) => each === `patchwork-${type?.toLowerCase()}`);
  return kind && { kind, value: String(Number(id)) };
}

function readUrl(url: string): Prerequisite {
  const [messageId] = linkedIds(url);
  if (messageId) return { kind: 'message-id', value: messageId.replace(/^<(.*)>$/, '$1') };
  const commit = /\/commit\/(?:\?(?:.*&)?id=)?([0-9a-f]{7,64})\b/.exec(url)?.[1];
  if (commit) return { kind: 'commit', value: commit };
  return patchworkId(PATCHWORK_URL.exec(url)) ?? { kind: 'url', value: url };
}

/** Reads what a value starts with. A title often follows, and a value in plain words names nothing. */
function readName(value: string): Prerequisite | undefined {
  const url = /^<?(https?:\/\/[^\s<>]*[^\s<>.,;])/.exec(value)?.[1];
  if (url) return readUrl(url);
  const messageId = MESSAGE_ID.exec(value)?.[1];
  if (messageId) return { kind: 'message-id', value: messageId };
  const commit = COMMIT.exec(value)?.[1];
  if (commit) return { kind: 'commit', value: commit.toLowerCase() };
  const changeId = GERRIT_CHANGE_ID.exec(value)?.[0];
  return changeId ? { kind: 'change-id', value: changeId } : patchworkId(PATCHWORK_ID.exec(value));
}

function readLine(key: string, value: string): Prerequisite[] {
  if (key === 'prerequisite-patch-id')
    return /^[0-9a-f]{40,64}$/i.test(value) ? [{ kind: 'patch-id', value: value.toLowerCase() }] : [];
  if (key === 'prerequisite-change-id') {
    const [, id, version] = /^([^\s:]+)(?::v?(\d{1,4}))?$/i.exec(value) ?? [];
    if (!id) return [];
    return [{ kind: 'change-id', value: id, isExpanded: true, ...(version && { version: Number(version) }) }];
  }
  const names = value
    .replace(/ \(.*/, '')
    .split(/, +|(?<=>) +(?=<)/)
    .flatMap((each) => readName(each) ?? []);
  return key === 'prerequisite-message-id' ? names.map((name) => ({ ...name, isExpanded: true })) : names;
}

/** Reads the sender's own lines on both sides of the diff. It keeps one over the limit, to show that it was passed. */
export function readPrerequisites({ sections }: Pick<Analysis, 'sections'>): Prerequisite[] {
  const found = new Map<string, Prerequisite>();
  for (const prose of sections.map(proseLines)) {
    if (!prose.some((line) => LINE.test(line))) continue;
    const lines = withoutQuotes(prose);
    for (const [at, line] of lines.entries()) {
      const [, key, written] = LINE.exec(line) ?? [];
      // Mailers wrap a long Message-ID or URL onto a line of its own.
      const value = (written || lines[at + 1] || '').trim();
      if (!key || value.length > MAX_LINE_LENGTH) continue;
      for (const each of readLine(key.toLowerCase(), value)) {
        if (found.size > MAX_PREREQUISITES) break;
        if (!/\p{Cc}/u.test(each.value)) found.set(`${each.kind} ${each.value} ${each.version}`, each);
      }
    }
  }
  return [...found.values()];
}
