import { dayOf, idOf, indented, inline, nameOf } from '../phrases/lines.ts';
import type { SeriesRemark } from './series-remarks.ts';

/** The mail has the rest. */
const MAX_SHOWN = { CHARACTERS: 1000, REPLIES: 3 };

const cut = (text: string) =>
  text.length > MAX_SHOWN.CHARACTERS ? `${text.slice(0, MAX_SHOWN.CHARACTERS)}…` : text;

export function describeMark({ mark, changedIn, on }: SeriesRemark): string {
  if (!changedIn) return mark;
  return `changed in ${changedIn.version === on.version ? 'a new ' : ''}v${changedIn.version}`;
}

export function remarkLines(remark: SeriesRemark): string[] {
  const { from, date, messageId, on, path, newLine, oldLine, topic, quote, text, replies } = remark;
  const line = newLine ?? oldLine;
  const place = path ? `${inline(path)}${line ? `:${line}` : ''}` : `the ${topic}`;
  const more = replies.length - MAX_SHOWN.REPLIES;
  return [
    `- ${nameOf(from)}, ${dayOf(date)}, on ${place} of v${on.version} patch ${on.position}: ${describeMark(remark)} ${idOf(messageId)}`,
    ...indented([...quote.map((each) => `> ${each}`), cut(text)].join('\n')),
    ...replies
      .slice(0, MAX_SHOWN.REPLIES)
      .flatMap((reply) => [`-- ${nameOf(reply.from)} answered:`, ...indented(cut(reply.text))]),
    ...(more > 0 ? [`-- and ${more} more`] : []),
  ];
}
