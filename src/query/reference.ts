/** The things that a pasted query may name. */
export interface References {
  messageIds: string[];
  commit: string | undefined;
}

const LABEL = /^(?:message-id|in-reply-to|link|commit):?\s+/i;
export const COMMIT_ID = /^[0-9a-f]{7,64}$/i;
/** A commit as a Fixes line cites it: `841991c4 ("its title")`. */
const CITED_COMMIT = /^(?:Fixes:\s+)?([0-9a-f]{7,64})\s+\(["“]/i;

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** Reads a query that is nothing but a Message-ID, a commit id, or the URL of either in any archive or forge. */
export function readReferences(q: string): References {
  const text = q.trim().replace(LABEL, '');
  const [, bracketed] = /^<(\S+)>$/.exec(text) ?? [];
  const word = bracketed ?? text;
  if (/\s/.test(word)) return { messageIds: [], commit: CITED_COMMIT.exec(text)?.[1] };
  const url = /^(?:https?|mid):/i.test(word) ? URL.parse(word) : null;
  const pieces = url ? [...url.pathname.split('/').map(decode), ...url.searchParams.values()] : [word];
  return {
    messageIds: pieces
      .filter((piece) => (piece.includes('@') || piece === bracketed) && !piece.includes('\0'))
      .map((piece) => piece.replace(/^<(.*)>$/, '$1')),
    commit: pieces.findLast((piece) => COMMIT_ID.test(piece)),
  };
}

/** Takes off what surrounds a pasted link or id: a label, brackets or quotes, and the end of a sentence. */
const unwrap = (text: string) =>
  text
    .trim()
    .replace(LABEL, '')
    .replace(/^[<("']+/, '')
    .replace(/[>)"'.,;]{1,4}$/, '');

/** The parts of a link that may name something, in order. Its scheme and host may be missing. */
function piecesOf(link: string): string[] {
  const [, path = '', query = ''] = /^(?:https?:\/\/[^/]*|mid:|id:)?([^?#]*)\??([^#]*)/i.exec(link) ?? [];
  return [...path.split('/'), ...query.split(/[&;]/).map((pair) => pair.slice(pair.indexOf('=') + 1))];
}

/** A Message-ID that was put into a link without encoding may span this many parts of its path. */
const MAX_ID_PIECES = 8;

/** For a field that can only name a mail: all that its text may stand for, the likeliest first. */
export function readPastedMessageIds(text: string): string[] {
  const pieces = piecesOf(unwrap(text));
  const spans = pieces.flatMap((piece, end) =>
    /@|%40/.test(piece)
      ? pieces
          .slice(Math.max(0, end - MAX_ID_PIECES), end + 1)
          .map((_, length) => pieces.slice(end - length, end + 1).join('/'))
      : [],
  );
  // A Message-ID need not hold an @, but a list's name must not be taken for one that does.
  return (spans.length > 0 ? spans : pieces.toReversed())
    .flatMap((piece) => [decode(piece), piece])
    .map((piece) => piece.replace(/^<(.*)>$/, '$1'))
    .filter((piece) => piece !== '' && !piece.includes('\0'));
}

/** For a field that can only name a commit, which may be followed by its title. */
export function readPastedCommit(text: string): string | undefined {
  const [word = ''] = text
    .trim()
    .replace(LABEL, '')
    .replace(/^Fixes:\s+/i, '')
    .split(/\s/);
  return piecesOf(unwrap(word))
    .map((piece) => piece.replace(/\.(?:patch|diff)$/, ''))
    .findLast((piece) => COMMIT_ID.test(piece));
}

/** Reads a query that is nothing but the address of a page. Its scheme may be missing. */
export function readPastedUrl(q: string): URL | null {
  const text = unwrap(q);
  if (/\s/.test(text) || !text.includes('/')) return null;
  return URL.parse(/^https?:/i.test(text) ? text : `https://${text}`);
}
