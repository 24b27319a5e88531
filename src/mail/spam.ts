import { splitFields } from './fields.ts';

const YES = /^(?:yes|true)\b/i;
/** What SpamAssassin and Rspamd write on a mail that they take for spam. */
const VERDICTS = new Map([
  ['x-spam-flag', YES],
  ['x-spam-status', YES],
  ['x-spam', YES],
  ['x-spamd-result', /^[\w-]+: true\b/i],
  ['x-rspamd-action', /^(?:add[ _]header|rewrite[ _]subject|quarantine|reject)\b/i],
]);

/** Any one field counts, since a sender can add a "No" of their own. */
export function isFlaggedAsSpam(raw: Buffer): boolean {
  return splitFields(raw).some(({ name, value }) => VERDICTS.get(name)?.test(value));
}
