/** The plain words of a project's `subject_match`, a regular expression such as `\[[^]]*(rdma-core|perftest)`. */
export function prefixesOfSubjectMatch(pattern: string): string[] {
  // What a subject must not have says nothing of its tag.
  if (/\(\?<?!/.test(pattern)) return [];
  const literal = pattern
    .replace(/\\[-._]/g, (escaped) => escaped.charAt(1))
    .replace(/\\.|\[\^?\]?[^\]]*\]|\(\?[a-z]*:?|\{[\d,]*\}|\.[*+?]/g, ' ');
  const words = literal.toLowerCase().match(/[a-z][a-z\d._-]*[a-z\d]/g) ?? [];
  return [...new Set(words)].filter((word) => !['patch', 'rfc'].includes(word));
}
