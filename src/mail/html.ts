import { Parser } from 'htmlparser2';
import { mailparser } from './mailparser.ts';

/** mailparser indents all the lines inside each of these again, so nesting them multiplies its work. */
const INDENTING = new Set(['blockquote', 'ul', 'ol']);
const LINE_BREAKING = /^(?:br|p|div|li|tr|pre|blockquote|h\d)$/;
const HIDDEN = new Set(['script', 'style', 'title']);
/** The work of laying out 20,000 words that are quoted 20 deep. */
const MAX_LAYOUT_WORK = 8_000_000;
/** The parser slows down with each open element, so reading stops at this depth. */
const MAX_DEPTH = 1000;

/** Reads the bare text in one pass, and estimates the work of laying it out. */
function survey(html: string): { bareText: string; work: number } {
  const open: string[] = [];
  let bareText = '';
  let indent = 0;
  let work = 0;
  const addLines = (count: number) => (work += count * (indent * indent + open.length));
  const parser = new Parser({
    onopentagname(name) {
      if (open.push(name) > MAX_DEPTH) {
        work = Infinity;
        parser.pause();
      }
      if (INDENTING.has(name)) indent++;
      if (LINE_BREAKING.test(name)) bareText += '\n';
      addLines(1);
    },
    onclosetag() {
      if (INDENTING.has(open.pop() ?? '')) indent--;
    },
    ontext(text) {
      if (!HIDDEN.has(open.at(-1) ?? '')) bareText += text;
      // At worst each word gets a line of its own.
      addLines(text.split(/\s/).length);
    },
  });
  parser.end(html);
  return { bareText: bareText.trim(), work };
}

/** Converts HTML to text. HTML that is too costly to lay out loses its quote marks and list bullets. */
export async function htmlToText(html: string): Promise<string> {
  const { bareText, work } = survey(html);
  if (work > MAX_LAYOUT_WORK) return bareText;
  const { text = '' } = await mailparser().simpleParser(`Content-Type: text/html; charset=utf-8\n\n${html}`, {
    skipImageLinks: true,
    skipTextLinks: true,
    skipTextToHtml: true,
  });
  return text;
}
