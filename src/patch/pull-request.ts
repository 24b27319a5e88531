export interface PullRequest {
  url: string;
  ref: string | null;
}

const INVITATION =
  /available\s+(?:in|at|from)\s+(?:(?:the|my|our)\s+)?git\s+repository(?:\s+at)?:?|\bpull\b[^\n]{0,60}\sfrom:?(?=\s)(?! the )|\bpull\b(?<=please\s{1,9}pull)(?:[^\n]{0,80}(?::|\sof)(?= *\n))?/gi;
const NAMED_REF = /\bthe ["']?([\w./+-]+)["']? (?:branch|tag)\b/i;
const LOCATION = /^(?:(?:git|https?|ssh|git\+ssh|rsync):\/\/\S+|[\w.@-]+\.[a-z]+:\/?[\w~]\S*)$/i;
const REF = /^[\w+][\w./+:@-]*$/;
const SEARCHED_CHARACTERS = 600;

function locationAt(ownText: string, start: number): PullRequest | null {
  const paragraph = ownText
    .slice(start, start + SEARCHED_CHARACTERS)
    .trim()
    .split(/\n\s*\n|\nfor you to fetch/)[0]
    ?.replace(/^<(\S+)>/, '$1')
    .replace(/ \\\n/, ' ')
    // Some mailers wrap after a slash or a hyphen.
    .replace(/(?<=\w-)\n(?=\w)|(?<=\/)(?<!\.git\/)\n(?=\S*\.git\b)|(?<= tags\/)\n/g, '');
  const [url = '', ref, ...rest] = paragraph?.split(/\s+/) ?? [];
  if (!LOCATION.test(url)) return null;
  // The ref may be wrapped on to the next line, but prose after the URL is no ref.
  const onSameLine = paragraph?.split('\n')[0]?.trim() !== url;
  return { url, ref: ref !== undefined && REF.test(ref) && (onSameLine || rest.length === 0) ? ref : null };
}

/** Reads the location that `git request-pull`, or a person imitating it, asks to pull from. */
export function parsePullRequest(ownText: string): PullRequest | null {
  // A greeting such as "please pull these fixes from Ada" can come before the real invitation.
  for (const invitation of ownText.matchAll(INVITATION)) {
    const location = locationAt(ownText, invitation.index + invitation[0].length);
    if (location) return { ...location, ref: location.ref ?? NAMED_REF.exec(invitation[0])?.[1] ?? null };
  }
  return null;
}
