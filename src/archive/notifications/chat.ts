// One body serves Slack and Mattermost, whose markup differs. docs/webhooks.md cites their rules.
import type { ArchiveEvent } from '../events/read.ts';
import { describeEvent, oneLine } from './notice.ts';

/**
 * A backtick would end the code span. Both services act on the other three even inside one, where Mattermost
 * would show an entity such as `&lt;` as it is written.
 */
const LOOKALIKES: Record<string, string> = { '`': 'ˋ', '<': '‹', '>': '›', '&': '＆' };
const ZERO_WIDTH_SPACE = '\u200b';
/** Slack links URLs and domains even in a code span, and a push notification or a bridge shows no spans at all. */
const STARTS_MENTION_OR_LINK = /[@~#](?=\S)|:(?=\S)|[.。．｡](?=[\p{L}\p{N}]\S)|\](?=[([])/gu;

/** Shows a stranger's text as inline code, in which neither service formats anything. */
function quoteForChat(text: string): string {
  const inert = oneLine(text)
    .replace(/[`<>&]/g, (mark) => LOOKALIKES[mark] ?? '')
    .replace(STARTS_MENTION_OR_LINK, `$&${ZERO_WIDTH_SPACE}`)
    // Some Markdown parsers take a backslash before the closing backtick for an escape.
    .replace(/\\$/, `$&${ZERO_WIDTH_SPACE}`);
  return `\`${inert || '?'}\``;
}

export function chatBody(text: string): string {
  return JSON.stringify({ text });
}

export function eventForChat(event: ArchiveEvent, url: string): string {
  // The URL has a Message-ID in it, which could be "x@channel".
  return chatBody(`${describeEvent(event, quoteForChat)} <${url.replaceAll('@', '%40')}|View>`);
}
