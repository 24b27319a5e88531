// What people are told of an event, before it is put into the form of a chat line or a mail.
import type { Person } from '../../mail/person.ts';
import type { EventType } from '../../store/durable-schema.ts';
import type { ArchiveEvent } from '../events/read.ts';
import { MAY_BE_FORGED } from '../phrases/authenticity.ts';
import { formatCount } from '../phrases/count.ts';

/** Shows text that a stranger chose, in a way that suits where it goes. */
export type Quote = (text: string) => string;

/** Some subjects are a whole commit message. */
const MAX_QUOTED_LENGTH = 200;
const SHORT_COMMIT_LENGTH = 12;

/** Puts text on one line of a bounded length, without the marks that hide or reorder text. */
export function oneLine(text: string): string {
  const visible = text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/(?![\u200c\u200d])\p{Cf}/gu, '')
    .trim();
  const characters = Array.from(visible.slice(0, 2 * MAX_QUOTED_LENGTH + 1));
  return characters.length > MAX_QUOTED_LENGTH
    ? `${characters.slice(0, MAX_QUOTED_LENGTH).join('')}…`
    : visible;
}

export const nameOf = ({ name, email }: Person) => name ?? email ?? 'an unknown sender';

const short = (commit: string) => commit.slice(0, SHORT_COMMIT_LENGTH);
const byWhom = ({ by }: ArchiveEvent['data'], quote: Quote) => (by ? ` by ${quote(by)}` : '');
const PARTIES = { review: 'review', author: 'the author', maintainer: 'a maintainer' };

const HEADLINES: Record<EventType, (data: ArchiveEvent['data'], quote: Quote) => string> = {
  'message.received': ({ from }, quote) => `New mail from ${quote(nameOf(from))}`,
  'patch.received': ({ from }, quote) => `New patch from ${quote(nameOf(from))}`,
  'series.completed': ({ from, patches = [] }, quote) =>
    `New series of ${formatCount(patches.length, 'patch', 'patches')} from ${quote(nameOf(from))}`,
  'series.updated': () => 'Series updated with a resent patch',
  'series.superseded': () => 'Series superseded by a later revision',
  'series.base_found': ({ base }, quote) =>
    base ? `Series applies to ${quote(short(base.commit))}` : 'Base found',
  'series.base_not_found': () => 'Series applies to no commit that was tried',
  'series.retest_requested': (data, quote) =>
    `Retest${data.context ? ` of ${quote(data.context)}` : ''} requested${byWhom(data, quote)}`,
  'series.turn_changed': ({ waiting }, quote) =>
    waiting ? `Now waiting on ${PARTIES[waiting.on]} (${quote(waiting.reason)})` : 'No longer waiting',
  'review.added': ({ review }, quote) =>
    review ? `${quote(`${review.key} ${nameOf(review)}`)} added` : 'Review added',
  'patch.state_changed': (data, quote) => `State changed to ${data.state ?? 'none'}${byWhom(data, quote)}`,
  'patch.delegated': (data, quote) =>
    `${data.delegate ? `Delegated to ${quote(data.delegate)}` : 'Delegation taken back'}${byWhom(data, quote)}`,
  'check.added': ({ check }, quote) =>
    check ? `Check ${quote(check.context)} reports ${check.state}` : 'Check added',
  'patch.landed': ({ commit }, quote) => (commit ? `Landed as ${quote(short(commit))}` : 'Landed'),
};

/** One line, such as "New patch from Ada: [PATCH] port: count the ports". */
export function describeEvent({ type, data }: ArchiveEvent, quote: Quote): string {
  const warning = data.authenticity.result === 'suspect' ? `(${MAY_BE_FORGED}) ` : '';
  return `${warning}${HEADLINES[type](data, quote)}: ${quote(data.subject || data.title || '(no subject)')}`;
}
