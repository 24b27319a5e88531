import { formatCount } from '../../archive/phrases/count.ts';
import { isQuoted } from '../../patch/quotes.ts';

const LONGEST_UNFOLDED_QUOTE = 12;
/** The end of a quote is what the answer under it is about, so it stays in view. */
const VISIBLE_QUOTE_LINES = 6;
const WEB_ADDRESS = /(https?:\/\/[^\s<>"]{0,2000}[^\s<>".,;:!?')\]])/;

function TextWithLinks({ lines }: { lines: string[] }) {
  return (
    <>
      {lines
        .join('\n')
        .split(WEB_ADDRESS)
        .map((piece, at) =>
          at % 2 ? (
            <a href={piece} rel="nofollow noreferrer">
              {piece}
            </a>
          ) : (
            piece
          ),
        )}
    </>
  );
}

function Quote({ lines }: { lines: string[] }) {
  const folded = lines.length > LONGEST_UNFOLDED_QUOTE ? lines.length - VISIBLE_QUOTE_LINES : 0;
  return (
    <blockquote>
      {folded > 0 && (
        <details>
          <summary>{formatCount(folded, 'quoted line')}</summary>
          <TextWithLinks lines={lines.slice(0, folded)} />
        </details>
      )}
      <TextWithLinks lines={lines.slice(folded)} />
    </blockquote>
  );
}

/** Plain text with its links, and with long quotes folded. */
export function Prose({ lines }: { lines: string[] }) {
  const isNotBlank = (line: string) => line.trim() !== '';
  const runs: { quoted: boolean; lines: string[] }[] = [];
  for (const line of lines.slice(lines.findIndex(isNotBlank), lines.findLastIndex(isNotBlank) + 1)) {
    const run = runs.at(-1);
    if (run?.quoted === isQuoted(line)) run.lines.push(line);
    else runs.push({ quoted: isQuoted(line), lines: [line] });
  }
  if (runs.length === 0) return null;
  return (
    <div class="prose">
      {runs.map((run) =>
        run.quoted ? (
          <Quote lines={run.lines} />
        ) : (
          <div>
            <TextWithLinks lines={run.lines} />
            {'\n'}
          </div>
        ),
      )}
    </div>
  );
}
