/** As a web archive's page text has it: no indentation, no runs of spaces, no blank lines and no folders. */
export function asPageText(diff) {
  return diff
    .split('\n')
    .flatMap((line) => {
      const path = /^diff --git a\/.* b\/(?:.*\/)?(.*)/.exec(line)?.[1];
      if (path) return [`Index: ${path}`, '='.repeat(67)];
      if (/^(?:index \w+\.\.|(?:new|deleted) file mode |(?:old|new) mode )/.test(line)) return [];
      return (
        line
          .replace(/^(---|\+\+\+) [ab]\/(?:.*\/)?/, '$1 ')
          .replace(/[ \t]+/g, ' ')
          .trim() || []
      );
    })
    .join('\n');
}

/** Breaks long lines at a space, as a mailer does. */
export function wrapped(diff, width = 72) {
  const lines = [];
  for (let rest of diff.split('\n')) {
    while (rest.length > width) {
      const early = rest.lastIndexOf(' ', width);
      const gap = early > 1 ? early : rest.indexOf(' ', width);
      if (gap < 0 || gap === rest.length - 1) break;
      lines.push(rest.slice(0, gap));
      rest = rest.slice(gap + 1);
    }
    lines.push(rest);
  }
  return lines.join('\n');
}
