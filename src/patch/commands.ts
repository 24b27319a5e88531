// The commands in a reply, such as "patchtrail: changes-requested".
import { isAttachment } from '../mail/mail.ts';
import type { Analysis } from './analyse.ts';
import { opensUnmarkedQuote } from './quotes.ts';
import { proseLines } from './section.ts';

export interface MailCommand {
  /** In lower case, with netdev's short forms spelt out. It may be no known word. */
  verb: string;
  argument: string;
}

const MAX_COMMANDS = 5;
const MAX_LINE_LENGTH = 300;
const COMMAND = /^(?:patchtrail|pw-bot):[ \t]*(\S.*)$/i;
/** What follows a scissors line or opens a forwarded mail may be another's. netdev's maintainers command below "-- ". */
const END_OF_OWN_TEXT = /^-+ ?(?:>8|8<)|^[-\s]*(?:begin )?forwarded message\b|^From: .*@/i;
const SHORT_FORMS = new Map([
  ['cr', 'changes-requested'],
  ['accept', 'accepted'],
  ['reject', 'rejected'],
  ['defer', 'deferred'],
  ['nap', 'not-applicable'],
  ['au', 'awaiting-upstream'],
  ['ur', 'under-review'],
  ['withdrawn', 'withdraw'],
]);
const TWO_WORDS = /^(changes|under|not|awaiting|replaced) (requested|review|applicable|upstream|by)\b/i;

function toCommand(words: string): MailCommand {
  const [first = '', ...rest] = words
    .replace(TWO_WORDS, '$1-$2')
    .trim()
    .split(/[\s\p{C}]+/u);
  const verb = first.toLowerCase().replace(/[.,:]$/, '');
  return { verb: SHORT_FORMS.get(verb) ?? verb, argument: rest.join(' ') };
}

/** Reads only the plain text that the sender wrote. A quoted line starts with ">", and so is no command. */
export function readCommands({ kind, sections: [body], mail }: Analysis): MailCommand[] {
  if (kind !== 'reply' || !body || body.part.type !== 'text/plain') return [];
  if (isAttachment(body.part) || body.part.enclosure || /^(?:\[[^\]]*\] ?)?fwd?:/i.test(mail.subject ?? ''))
    return [];
  const lines = proseLines(body);
  const commands = new Map<string, MailCommand>();
  for (const [at, whole] of lines.entries()) {
    const line = whole.slice(0, MAX_LINE_LENGTH).toWellFormed();
    if (commands.size === MAX_COMMANDS || END_OF_OWN_TEXT.test(line) || opensUnmarkedQuote(lines, at)) break;
    const [, words] = COMMAND.exec(line.trimEnd()) ?? [];
    const command = words && toCommand(words);
    if (command) commands.set(JSON.stringify(command), command);
  }
  return [...commands.values()];
}
