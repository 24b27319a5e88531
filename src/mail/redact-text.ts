// Finds a person's name or address in text, however mailers and archives have written it.
import { restoreAddresses } from './person.ts';

export interface Redaction {
  /** It numbers the stand-in, so that two people do not become one. */
  id: number;
  text: string;
}

const LETTER = '[\\p{L}\\p{N}]';
/** What can part the words of a name: a wrapped and quoted line, an initial, a file's name, a URL or HTML. */
const GAP = `(?:[\\s>|*#._+-]|%20|&nbsp;|&gt;|<br ?/?>){1,24}(?:\\p{L}\\.\\s)?`;
const AT = '(?:@|%40|&#64;|\\(a\\)|\\s?[([]at[)\\]]\\s?|[\\s>]{1,24}at[\\s>]{1,24})';
const DOT = '(?:\\.|\\s?[([]dot[)\\]]\\s?| dot )';
/** These scripts put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const WITHOUT_MARK: Record<string, string> = { ß: 'ss', ø: 'o', ł: 'l', đ: 'd', æ: 'ae', ı: 'i' };
const STAND_IN_DOMAIN = '@redacted.invalid';
const MAX_ID_LENGTH = 250;
const ID_CHARACTERS = `[^\\s<>"',;:()[\\]/]{0,${MAX_ID_LENGTH}}`;
const ID_BEFORE = new RegExp(`(?<=(${ID_CHARACTERS}))`, 'y');
const ID_AFTER = new RegExp(ID_CHARACTERS, 'y');
/** Each is looked up in the archive. A mail's header comes first, and has far fewer. */
const MAX_POSSIBLE_IDS = 10_000;
/** Taking notes costs more than replacing, and a text has no more to tell after so many matches. */
const NOTED_PER_TEXT = 100;

const escape = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A Latin letter with a mark also stands without it, or garbled by a wrong charset. */
function letterPattern(letter: string): string {
  if (/['’]/.test(letter)) return "(?:['’]|&#39;)?";
  const bare = WITHOUT_MARK[letter.toLowerCase()] ?? /^[a-z](?=\p{M})/iu.exec(letter.normalize('NFD'))?.[0];
  return bare ? `(?:${bare}(?:e|\\p{M})?|[^\\0-\\x7f]{1,2}|\\?{1,2}|&#?\\w{2,6};)` : escape(letter);
}

function namePattern(name: string): RegExp {
  const typed = name
    .normalize('NFC')
    .split(/[\s.,-]+/)
    .filter(Boolean);
  const words = typed.map((word) => Array.from(word, letterPattern).join(''));
  if (UNSPACED.test(name)) return new RegExp(words.join('\\s?'), 'gu');
  const [first, last] = [words[0], words.at(-1)];
  const middle = words.slice(1, -1).map((word) => `(?:${GAP}${word})?`);
  const forms = [`${first}${middle.join('')}${GAP}${last}`, `${last},?${GAP}${first}${middle.join('')}`];
  // One word alone may be an ordinary one, as "Will" is.
  const [source, flags] = words.length === 1 ? [first, 'gu'] : [forms.join('|'), 'giu'];
  return new RegExp(`(?<!${LETTER})(?:${source})(?!${LETTER})`, flags);
}

/** A longer local part is another person's, unless it has the digits of a Message-ID. */
function addressPattern(address: string): RegExp {
  const at = address.lastIndexOf('@');
  const [local, labels] = [escape(address.slice(0, at)), address.slice(at + 1).split('.')];
  const before = `(?<=(?:^|[^\\p{L}\\p{N}._+-]|(?<![\\p{L}\\p{N}])[._+-]|\\d{4}[\\w.-]{0,60}[.-]|%[\\da-f]{2})${local})`;
  const domain = labels.map(escape).join(DOT);
  return new RegExp(`${local}${before}${AT}${domain}(?!${LETTER}|[.-]${LETTER})`, 'giu');
}

/** The run of characters around a match that could be a Message-ID. */
function surrounding(text: string, start: number, end: number): string {
  [ID_BEFORE.lastIndex, ID_AFTER.lastIndex] = [start, end];
  const run = `${ID_BEFORE.exec(text)?.[1]}${text.slice(start, end)}${ID_AFTER.exec(text)?.[0]}`;
  return (run.endsWith('.') ? run.slice(0, -1) : run).replace('%40', '@');
}

/** The address in `Name <address>` or `address (Name)`. */
function addressBeside(text: string, start: number, end: number): string | undefined {
  const after = /^"?\s*[<([](?:mailto:)?([\w.+=-]+@[\w.-]+)/.exec(
    restoreAddresses(text.slice(end, end + MAX_ID_LENGTH)),
  );
  const before = /(?<![\w.+=-])([\w.+=-]+@[\w.-]+) \($/.exec(
    restoreAddresses(text.slice(Math.max(0, start - MAX_ID_LENGTH), start)),
  );
  return (after ?? before)?.[1]?.toLowerCase();
}

export class Redactor {
  /** Message-IDs that must stay as they are, since links and threads rest on them. */
  readonly kept = new Set<string>();
  /** Those of them that it has met a name in. */
  readonly spared = new Set<string>();
  /** What it has changed that may be a Message-ID. */
  readonly possibleIds = new Set<string>();
  /** What it has replaced, as that was written. */
  readonly spellings = new Set<string>();
  /** The addresses that stand beside a name, and that it leaves. */
  readonly otherAddresses = new Set<string>();
  private readonly rules: { pattern: RegExp; standIn: string }[];

  constructor(redactions: Redaction[]) {
    // An address goes first, since it often holds the name.
    const inOrder = redactions.toSorted(
      (a, b) => Number(b.text.includes('@')) - Number(a.text.includes('@')),
    );
    this.rules = inOrder.map(({ id, text }) =>
      text.includes('@')
        ? { pattern: addressPattern(text), standIn: `redacted-${id}${STAND_IN_DOMAIN}` }
        : { pattern: namePattern(text), standIn: 'Redacted' },
    );
  }

  /**
   * Every line stays a line, so that a diff's counts hold. Anyone can send a mail whose Message-ID is the bare address,
   * so that is spared only in a text that `holdsIds`.
   */
  redact(text: string, { holdsIds = false } = {}): string {
    let noted = 0;
    return this.rules.reduce(
      (current, { pattern, standIn }) =>
        current.replace(pattern, (match, start: number) => {
          const end = start + match.length;
          const around = surrounding(current, start, end);
          if (holdsIds || around.length > match.length) {
            if (this.kept.has(around)) {
              this.spared.add(around);
              return match;
            }
            if (around.includes('@') && this.possibleIds.size < MAX_POSSIBLE_IDS)
              this.possibleIds.add(around);
          }
          if (noted++ < NOTED_PER_TEXT) this.note(match, addressBeside(current, start, end));
          return standIn + (match.match(/\r?\n[ \t>|*#+-]*/g)?.join('') ?? '');
        }),
      text,
    );
  }

  private note(match: string, beside: string | undefined): void {
    this.spellings.add(match.replace(/[\s>]+/g, ' '));
    if (beside && !beside.endsWith(STAND_IN_DOMAIN)) this.otherAddresses.add(beside);
  }

  finds(text: string): boolean {
    return this.redact(text) !== text;
  }
}
