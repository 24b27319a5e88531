import { SUSPECT, type ExtractedFacts } from '../../assemble/mail-facts.ts';
import type { ExtractedMail } from '../parse/extract.ts';

/**
 * Takes from a mail all that would bear on other mail, so that the rules need not know of it. A suspect patch
 * still makes a series of its own. The mail is read again when a maintainer confirms it.
 */
export function asSuspect<Mail extends ExtractedMail>(mail: Mail): Mail {
  const { seriesPart } = mail.facts;
  const facts: ExtractedFacts = { ...mail.facts, relay: SUSPECT };
  for (const name of ['reviews', 'reviewsOverLimit', 'report', 'pull', 'fixes', 'prerequisites'] as const)
    delete facts[name];
  if (seriesPart) facts.seriesPart = { ...seriesPart, changeId: null };
  return {
    ...mail,
    facts,
    columns: { ...mail.columns, intent: 'unrelated', report_key: null, patch_id: null },
  };
}
