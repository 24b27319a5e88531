// Files that can hold mail or a diff, but that are not read. Each would otherwise pass for a mail or a saved page.

const UNPACK = 'unpack a tar, zip or other archive first; only gzip is read';
const EXPORT = 'export its mail as an mbox first';
const SAVE_AS_TEXT = "save the page as text, or use its archive's mbox";

const FORMATS: [start: RegExp, name: string, remedy: string][] = [
  [/^[^]{257}ustar[\0 ]/, 'a tar file', UNPACK],
  [/^PK\x03\x04/, 'a zip file', UNPACK],
  [/^BZh\d1AY/, 'a bzip2 file', UNPACK],
  [/^\xfd7zXZ/, 'an xz file', UNPACK],
  [/^\x28\xb5\x2f\xfd/, 'a zstd file', UNPACK],
  [/^!BDN/, "Outlook's PST or OST file", EXPORT],
  [/^\xd0\xcf\x11\xe0/, "Outlook's MSG file or an Office document", EXPORT],
  [/^\xcf\xad\x12\xfe/, "Outlook Express's DBX file", EXPORT],
  [/^BABYL OPTIONS:/i, "Rmail's Babyl file", EXPORT],
  [/^#! rnews \d/, 'a batch of news articles', EXPORT],
  [/^%PDF-/, 'a PDF file', SAVE_AS_TEXT],
  [/^\{\\rtf/, 'an RTF file', SAVE_AS_TEXT],
  [/^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|!--)/i, 'an HTML page', SAVE_AS_TEXT],
  [/^From: "?<?Saved by /, 'an MHTML page', SAVE_AS_TEXT],
];

const FIELD = /^([\w-]+): /;

export function refusal(got: string, remedy?: string): string {
  return `expected an mbox, mail or archive page, got ${got}${remedy ? ` (${remedy})` : ''}`;
}

export const HAS_NUL = refusal('a file with NUL bytes', UNPACK);

/** Returns why a file that starts so is not read, or null if it is of no known foreign format. */
export function refusalOfFormat(start: string): string | null {
  const [, name, remedy] = FORMATS.find(([pattern]) => pattern.test(start)) ?? [];
  return name === undefined ? null : refusal(name, remedy);
}

/** Text with the header of a delivered mail in it, or with several headers, is some program's mailbox. */
export function refusalOfMailbox(lines: string[]): string | null {
  const starts: number[] = [];
  let [names, start] = [new Set<string>(), 0];
  for (let at = 0; at <= lines.length; at++) {
    const line = lines[at] ?? '';
    const name = FIELD.exec(line)?.[1];
    if (name !== undefined) {
      if (names.size === 0) start = at;
      names.add(name.toLowerCase());
    } else if (names.size > 0 && !/^[ \t]+\S/.test(line)) {
      const isDelivered = names.size > 1 && (names.has('message-id') || names.has('received'));
      // A commit message can have a Message-Id among its trailers.
      if (names.has('subject') && (isDelivered || names.has('from'))) {
        if (starts.push(start) > 1 || isDelivered)
          return refusal(
            `a mailbox of unknown format, with a mail's header at line ${(starts[0] ?? 0) + 1}`,
            EXPORT,
          );
      }
      names = new Set();
    }
  }
  return null;
}
