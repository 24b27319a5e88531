import type { ComponentChildren } from 'preact';
import { jsxEscape, jsxTemplate } from 'preact/jsx-runtime';
import { formatCount } from '../../archive/phrases/count.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import { rowsOf, type DiffRow } from '../../patch/diff/rows.ts';
import { LineCounts } from './components.tsx';
import type { WideRow } from '../../patch/diff/widen.ts';
import { canWiden, FileLinks, MoreLines, type WideningProps } from './widening.tsx';

const LINE_CLASSES: Record<string, string | undefined> = { '+': 'add', '-': 'del', '…': 'hunk', '@': 'hunk' };
const BAR_WIDTH = 60;
export const MAX_FILE_LINES = 20_000;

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

const escape = (text: string) => jsxEscape(text) as string;

function codeCell(text: string): string {
  return `<td><span class="sign">${escape(text.slice(0, 1))}</span><span class="code">${escape(text.slice(1))}</span></td>`;
}

/**
 * A line's anchor is its number in the new file (R) or, when it is removed, in the old (L). Rows are most of a page, and
 * are written as text, since an element for each cell took a third of a thread page's time.
 */
function rowHtml({ text, oldLine, newLine }: DiffRow, id: string): string {
  const anchor = newLine !== null ? `${id}R${newLine}` : oldLine !== null ? `${id}L${oldLine}` : undefined;
  const kind = LINE_CLASSES[text.charAt(0)];
  const cell = (number: number | null) =>
    `<td class="number">${number === null ? '' : `<a href="#${anchor}" tabindex="-1">${number}</a>`}</td>`;
  return `<tr${anchor ? ` id="${anchor}"` : ''}${kind ? ` class="${kind}"` : ''}>${cell(oldLine)}${cell(newLine)}${codeCell(text)}</tr>`;
}

function HunkHeader({ text, id, children }: { text: string; id: string; children: ComponentChildren }) {
  // A hunk that a wider one has reached keeps its anchor.
  if (text === '') return <tr id={id} />;
  return (
    <tr id={id} class="hunk">
      <td class="number" />
      <td class="number wider">{children}</td>
      <td>{text}</td>
    </tr>
  );
}

/** What stands under the row with this index, or above the first row for -1. */
type Under = (row: number) => ComponentChildren;

function RowUnder({ columns, children }: { columns: number; children: ComponentChildren }) {
  return children ? (
    <tr class="under">
      <td colspan={columns}>{children}</td>
    </tr>
  ) : null;
}

/** It takes the focus, so that the keyboard can scroll long lines into view. */
export function DiffTable({ children }: { children: ComponentChildren }) {
  return (
    <div class="scroll" tabindex={0}>
      <table class="diff">{children}</table>
    </div>
  );
}

export function lineCount({ hunks }: FileDiff): number {
  return hunks.reduce((sum, { lines }) => sum + lines.length, 1);
}

interface FileProps {
  file: FileDiff;
  id: string;
  isShown: boolean;
  under?: Under;
  /** Present if the whole file can be shown. */
  widening?: WideningProps;
}

export function FileView({ file, id, isShown, under, widening }: FileProps) {
  const wide = widening?.widened?.rows;
  let hunks = 0;
  const header = (row: WideRow) => {
    const anchor = `${id}h${++hunks}`;
    return (
      <HunkHeader text={row.text} id={anchor}>
        {widening && canWiden(file) && <MoreLines {...widening} anchor={anchor} />}
      </HunkHeader>
    );
  };
  function showRows(): ComponentChildren[] {
    const shown: ComponentChildren[] = [];
    const [lines, escapedId]: [string[], string] = [[], escape(id)];
    const add = (element: ComponentChildren) => shown.push(jsxTemplate([lines.splice(0).join('')]), element);
    (wide ?? rowsOf(file)).forEach((row: WideRow, index) => {
      if (row.text === '' || row.text.startsWith('@')) add(header(row));
      else lines.push(rowHtml(row, escapedId));
      const at = wide ? row.at : index;
      const remarks = at !== undefined && under?.(at);
      if (remarks) add(<RowUnder columns={3}>{remarks}</RowUnder>);
    });
    add(null);
    return shown;
  }
  return (
    <section class="file" id={id}>
      <h3>
        <a href={`#${id}`}>{fileName(file)}</a>
        <span>
          {[file.change !== 'modified' && file.change, file.binary && 'binary'].filter(Boolean).join(', ')}
        </span>
        <LineCounts added={file.added} removed={file.removed} />
      </h3>
      {widening && <FileLinks {...widening} diff={file} anchor={id} />}
      {isShown || wide ? (
        <DiffTable>
          <RowUnder columns={3}>{under?.(-1)}</RowUnder>
          {showRows()}
        </DiffTable>
      ) : (
        <p class="cut">
          This page leaves out {formatCount(lineCount(file), 'line')}, which the raw mail has.
        </p>
      )}
    </section>
  );
}

/** Shows lines that start with + or - and have no line numbers, such as an interdiff. */
export function PlainDiff({ lines, under }: { lines: string[]; under?: Under }) {
  return (
    <DiffTable>
      {lines.map((text, at) => [
        <tr class={/^.## /.test(text) ? 'hunk part' : LINE_CLASSES[text.charAt(0)]}>
          {jsxTemplate([codeCell(text)])}
        </tr>,
        <RowUnder columns={1}>{under?.(at)}</RowUnder>,
      ])}
    </DiffTable>
  );
}
