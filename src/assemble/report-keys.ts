// A report finds a patch by its title, and a pull request by its Message-ID. Both are hashed to lookup keys.
import { normaliseTitle, toLookupKeys } from '../patch/similarity.ts';
import type { ExtractedFacts } from './mail-facts.ts';

export function titleKey(title: string): number | null {
  const words = normaliseTitle(title);
  return toLookupKeys([words && `title ${words}`])[0] ?? null;
}

const mailKey = (messageId: string | undefined) =>
  toLookupKeys([messageId && `mail ${messageId}`])[0] ?? null;

/** The key under which reports name this mail. */
export function reportKeyOf({ kind, pull, seriesPart, messageId }: ExtractedFacts): number | null {
  if (pull) return mailKey(messageId);
  // The title of a mail with several commits names only the first.
  return kind === 'patch' && seriesPart && !seriesPart.isNotice && !seriesPart.commits
    ? titleKey(seriesPart.title)
    : null;
}

/** The keys of all that a report or a shortlog names. */
export function keysNamedBy({ report, pull, references }: ExtractedFacts): number[] {
  if (!report && !pull) return [];
  const titles = (report?.patches ?? pull?.shortlog ?? []).map(({ title }) => titleKey(title));
  return [...new Set([...titles, report && mailKey(references.at(-1))])].flatMap((key) => key ?? []);
}
