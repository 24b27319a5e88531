export interface PullRequest {
  url: string;
  ref: string | null;
}

const INVITATION =
  /available\s+(?:in|at|from)\s+(?:the\s+)?git\s+repository(?:\s+at)?:?|\bpull\b[^\n]{0,60}\sfrom:?(?=\s)/i;
const LOCATION = /^(?:(?:git|https?|ssh|git\+ssh|rsync):\/\/\S+|[\w.@-]+\.[a-z]+:\/?[\w~]\S*)$/i;
const REF = /^[\w+][\w./+:@-]*$/;
const SEARCHED_CHARACTERS = 600;

/** Reads the location that `git request-pull`, or a person imitating it, asks to pull from. */
export function parsePullRequest(ownText: string): PullRequest | null {
  const invitation = INVITATION.exec(ownText);
  if (!invitation) return null;
  const start = invitation.index + invitation[0].length;
  const paragraph = ownText
    .slice(start, start + SEARCHED_CHARACTERS)
    .trim()
    .split(/\n\s*\n/)[0];
  const [url = '', ref, ...rest] = paragraph?.split(/\s+/) ?? [];
  if (!LOCATION.test(url)) return null;
  // The ref may be wrapped on to the next line, but prose after the URL is no ref.
  const onSameLine = paragraph?.split('\n')[0]?.trim() !== url;
  return { url, ref: ref !== undefined && REF.test(ref) && (onSameLine || rest.length === 0) ? ref : null };
}
