import { formatCount } from '../phrases/count.ts';
import { idOf, indented, inline, nameOf, personOf } from '../phrases/lines.ts';
import type { DiscussionText } from './discussion-text.ts';

/** How the reader asks for what was left out, in the words of the API, a command or a tool. */
export interface Asking {
  /** The cursor follows this. */
  next: string;
  diffs: string;
  history: string;
}

export function discussionLines(page: DiscussionText, asking: Asking): string[] {
  const { items, remaining, next, elsewhere } = page;
  const names = new Map(items.map(({ number, from }) => [number, ` (${nameOf(from)})`]));
  const introduced = new Set<string | null>();
  const lines = items.flatMap(({ number, messageId, from, date, subject, suspect, answers, text }) => {
    const who = introduced.has(from.email) ? nameOf(from) : personOf(from);
    introduced.add(from.email);
    const when = date?.slice(0, 16).replace('T', ' ') ?? 'no date';
    const answering = answers === null ? '' : `, answers #${answers}${names.get(answers) ?? ''}`;
    const heading = [
      `#${number} ${suspect ? '(may be forged) ' : ''}${who}, ${when}${answering} ${idOf(messageId)}`,
    ];
    if (subject !== undefined) heading.push(`Subject: ${inline(subject)}`);
    return [...heading, ...indented(text), ''];
  });
  const hasDiffs = items.some(({ text }) => /^\[diff: /m.test(text));
  const leftOut = [
    'signatures and most quoted lines',
    hasDiffs && `diffs (${asking.diffs})`,
    elsewhere > 0 && `${formatCount(elsewhere, 'mail')} on other patches or revisions (${asking.history})`,
    next && `${formatCount(remaining, 'more mail')} (${asking.next}${next})`,
  ];
  return items.length > 0 ? [...lines, `Left out: ${leftOut.filter(Boolean).join('; ')}.`] : [];
}
