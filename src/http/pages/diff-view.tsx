import { formatCount } from '../../archive/phrases/count.ts';
import type { FileDiff, Hunk } from '../../patch/diff/model.ts';
import { LineCounts } from './components.tsx';

const LINE_CLASSES: Record<string, string | undefined> = { '+': 'add', '-': 'del', '…': 'hunk' };
const BAR_WIDTH = 60;

function fileName({ path, oldPath }: FileDiff): string {
  return oldPath === null ? path : `${oldPath} → ${path}`;
}

export function Diffstat({ files, anchor }: { files: FileDiff[]; anchor: (file: number) => string }) {
  const largest = files.reduce((most, { added, removed }) => Math.max(most, added + removed), BAR_WIDTH / 2);
  const width = (lines: number) => Math.ceil((lines * BAR_WIDTH) / largest);
  return (
    <table class="diffstat">
      {files.map((file, at) => (
        <tr>
          <td>
            <a href={`#${anchor(at)}`}>{fileName(file)}</a>
          </td>
          <td>{file.binary ? 'binary' : <LineCounts added={file.added} removed={file.removed} />}</td>
          <td>
            <svg width={BAR_WIDTH} height={8} aria-hidden="true">
              <rect class="plus" width={width(file.added)} height={8} />
              <rect class="minus" x={width(file.added)} width={width(file.removed)} height={8} />
            </svg>
          </td>
        </tr>
      ))}
    </table>
  );
}

/** A line's anchor is its number in the new file (R) or, when it is removed, in the old (L). */
function HunkRows({ hunk, id }: { hunk: Hunk; id: string }) {
  let [oldNumber, newNumber] = [hunk.oldStart, hunk.newStart];
  return (
    <>
      <tr class="hunk">
        <td class="number" />
        <td class="number" />
        <td>{`@@ -${hunk.oldStart},${hunk.oldCount} +${hunk.newStart},${hunk.newCount} @@ ${hunk.heading}`}</td>
      </tr>
      {hunk.lines.map((line) => {
        const sign = line.charAt(0);
        const before = sign === ' ' || sign === '-' ? oldNumber++ : null;
        const after = sign === ' ' || sign === '+' ? newNumber++ : null;
        const anchor = after !== null ? `${id}R${after}` : before !== null ? `${id}L${before}` : undefined;
        return (
          <tr id={anchor} class={LINE_CLASSES[sign]}>
            {[before, after].map((number) => (
              <td class="number">
                {number !== null && (
                  <a href={`#${anchor}`} tabindex={-1}>
                    {number}
                  </a>
                )}
              </td>
            ))}
            <td>
              <span class="sign">{sign}</span>
              <span class="code">{line.slice(1)}</span>
            </td>
          </tr>
        );
      })}
    </>
  );
}

export function lineCount({ hunks }: FileDiff): number {
  return hunks.reduce((sum, { lines }) => sum + lines.length, 1);
}

export function FileView({ file, id, isShown }: { file: FileDiff; id: string; isShown: boolean }) {
  return (
    <section class="file" id={id}>
      <h3>
        <a href={`#${id}`}>{fileName(file)}</a>
        <span>
          {[file.change !== 'modified' && file.change, file.binary && 'binary'].filter(Boolean).join(', ')}
        </span>
        <LineCounts added={file.added} removed={file.removed} />
      </h3>
      {isShown ? (
        <div class="scroll">
          <table class="diff">
            {file.hunks.map((hunk) => (
              <HunkRows hunk={hunk} id={id} />
            ))}
          </table>
        </div>
      ) : (
        <p class="cut">
          This page leaves out {formatCount(lineCount(file), 'line')}, which the raw mail has.
        </p>
      )}
    </section>
  );
}

/** Shows lines that start with + or - and have no line numbers, such as an interdiff. */
export function PlainDiff({ text }: { text: string }) {
  return (
    <div class="scroll">
      <table class="diff">
        {text.split('\n').map((line) => (
          <tr class={LINE_CLASSES[line.charAt(0)]}>
            <td>
              <span class="sign">{line.slice(0, 1)}</span>
              <span class="code">{line.slice(1)}</span>
            </td>
          </tr>
        ))}
      </table>
    </div>
  );
}
