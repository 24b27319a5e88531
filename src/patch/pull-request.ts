export interface PullRequest {
  url: string;
  ref: string | null;
}

/** These phrases introduce the repository's URL. */
const PULL_PHRASE =
  /available\s+(?:in|at|from)\s+(?:(?:the|my|our)\s+)?git\s+repository(?:\s+at)?:?|\bpull\b[^\n]{0,60}\sfrom:?(?=\s)(?! the )|\bpull\b(?<=please\s{1,9}pull)(?:[^\n]{0,80}(?::|\sof)(?= *\n))?/gi;
const NAMED_REF = /\bthe ["']?([\w./+-]+)["']? (?:branch|tag)\b/i;
const REPOSITORY_URL = /^(?:(?:git|https?|ssh|git\+ssh|rsync):\/\/\S+|[\w.@-]+\.[a-z]+:\/?[\w~]\S*)$/i;
const REF = /^[\w+][\w./+:@-]*$/;
const MAX_LOCATION_LENGTH = 600;

function locationAt(ownText: string, start: number): PullRequest | null {
  const paragraph = ownText
    .slice(start, start + MAX_LOCATION_LENGTH)
    .trim()
    .split(/\n\s*\n|\nfor you to fetch/)[0]
    ?.replace(/^<(\S+)>/, '$1')
    .replace(/ \\\n/, ' ')
    // Some mailers wrap after a slash or a hyphen.
    .replace(/(?<=\w-)\n(?=\w)|(?<=\/)(?<!\.git\/)\n(?=\S*\.git\b)|(?<= tags\/)\n/g, '');
  const [url = '', ref, ...rest] = paragraph?.split(/\s+/) ?? [];
  if (!REPOSITORY_URL.test(url)) return null;
  // The ref may be wrapped on to the next line, but a sentence on that line is not a ref.
  const onSameLine = paragraph?.split('\n')[0]?.trim() !== url;
  return { url, ref: ref !== undefined && REF.test(ref) && (onSameLine || rest.length === 0) ? ref : null };
}

/** Reads the URL and ref from the output of `git request-pull`, or from a handwritten request. */
export function parsePullRequest(ownText: string): PullRequest | null {
  // A greeting such as "please pull these fixes from Ada" can come before the phrase that has the URL.
  for (const phrase of ownText.matchAll(PULL_PHRASE)) {
    const location = locationAt(ownText, phrase.index + phrase[0].length);
    if (location) return { ...location, ref: location.ref ?? NAMED_REF.exec(phrase[0])?.[1] ?? null };
  }
  return null;
}
