/** The things that a pasted query may name. */
export interface References {
  messageIds: string[];
  commit: string | undefined;
}

const LABEL = /^(?:message-id|in-reply-to|link|commit):?\s+/i;
const COMMIT = /^[0-9a-f]{7,64}$/i;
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
    commit: pieces.findLast((piece) => COMMIT.test(piece)),
  };
}
