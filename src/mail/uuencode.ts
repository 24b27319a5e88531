const BEGIN = /^begin [0-7]{3,4} (\S.{0,255})$/;
const DATA = /^[ -`]{0,90}$/;

function decodeLine(line: string): Buffer {
  // A mailer may have dropped trailing spaces, which stand for zeros.
  const sixBits = (at: number) => (at < line.length ? (line.charCodeAt(at) - 32) & 63 : 0);
  const bytes = Buffer.allocUnsafe(sixBits(0));
  for (let at = 0; at < bytes.length; at++) {
    const first = 1 + Math.floor((at * 4) / 3);
    bytes[at] = ((sixBits(first) << 6) | sixBits(first + 1)) >> (4 - 2 * (at % 3));
  }
  return bytes;
}

/** Decodes each whole uuencoded file in a text, and returns them with the text that is left. */
export function takeUuencoded(text: Buffer): { files: { name: string; bytes: Buffer }[]; rest: Buffer } {
  const lines = text.toString('latin1').split('\n');
  const files = [];
  const rest = [];
  for (let at = 0; at < lines.length; at++) {
    const name = BEGIN.exec(lines[at]?.trimEnd() ?? '')?.[1];
    let end = at + 1;
    if (name) while (end < lines.length && DATA.test(lines[end]?.trimEnd() ?? '')) end++;
    if (name && lines[end]?.trimEnd() === 'end') {
      const data = lines.slice(at + 1, end).map((line) => decodeLine(line.trimEnd()));
      files.push({ name, bytes: Buffer.concat(data) });
      at = end;
    } else rest.push(lines[at]);
  }
  return { files, rest: Buffer.from(rest.join('\n'), 'latin1') };
}
