/** Text as one segment of a URL's path. It can be pasted into a shell, since no special character is left in it. */
export function encodeSegment(text: string): string {
  if (/^\w[\w.@-]*$/.test(text)) return text;
  // Clients resolve the segments "." and "..", even when percent-encoded. Routes take off the angle brackets.
  if (text === '.' || text === '..') return `%3C${text}%3E`;
  return encodeURIComponent(text.toWellFormed())
    .replaceAll('%40', '@')
    .replace(/['()!*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}
