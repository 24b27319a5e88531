import { group } from 'd3-array';
import { formatCount } from '../../archive/phrases/count.ts';
import type { LineRemark } from '../../archive/read/remarks.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { Section } from '../../patch/section.ts';
import type { Links } from '../links.ts';
import { Diffstat, FileView, lineCount } from './diff-view.tsx';
import { Prose } from './prose.tsx';
import { RemarkThreads } from './remarks.tsx';
import type { Widened } from './widening.tsx';
import { isDiffstatLine } from '../../patch/diff/stat.ts';

/** The signature with the version of git, which `git format-patch` puts under the diff. */
const GIT_SIGNATURE = /^-- ?\n\d+\.\d[\w.() -]{0,60}$/;
const MAX_LINE_LENGTH = 5000;
/** Each run of text shows this many lines, even after the diffs have used up `maxLines`. */
const MIN_PROSE_LINES = 20;

interface BodyProps {
  analysis: Analysis;
  links: Links;
  /** Keeps anchors apart when a page has several mails. */
  prefix?: string;
  maxLines: number;
  remarks?: LineRemark[];
  hasFiles?: boolean;
  widened?: Widened;
}

function textAboveDiff({ lines, files }: Section): string[] {
  const text = lines.slice(0, files[0]?.start);
  // The page draws its own diffstat. Above the "---", a line of that shape is the author's own, such as a table of results.
  const separator = text.lastIndexOf('---');
  const kept = text.filter((line, at) => separator < 0 || at < separator || !isDiffstatLine(line));
  while (kept.at(-1)?.trim() === '' || kept.at(-1) === '---') kept.pop();
  return kept;
}

function isGitSignature(lines: string[]): boolean {
  return GIT_SIGNATURE.test(lines.filter((line) => line.trim() !== '').join('\n'));
}

function Attachments({ analysis: { mail }, links }: Omit<BodyProps, 'maxLines'>) {
  if (mail.attachments.length + mail.scrubbed.length === 0) return null;
  return (
    <ul class="attachments">
      {mail.attachments.map(({ name, type, bytes }, at) => (
        <li>
          <a href={`${links.api(mail.messageId)}/attachments/${at}`} rel="nofollow">
            {name ?? 'attachment'}
          </a>{' '}
          {type}, {formatCount(bytes.length, 'byte')}
        </li>
      ))}
      {mail.scrubbed.map(({ name, url }) => (
        <li>
          {name ?? 'An attachment'} was removed by the list's web archive{url && `, which kept it at ${url}`}
        </li>
      ))}
    </ul>
  );
}

export function MailBody({
  analysis,
  links,
  prefix = '',
  maxLines,
  remarks = [],
  hasFiles,
  widened,
}: BodyProps) {
  let linesLeft = maxLines;
  const numbers = new Map(analysis.patch?.files.map((file, at) => [file, at + 1]));
  const remarksAt = group(
    remarks,
    ({ file }) => analysis.patch?.files[file],
    ({ row }) => row,
  );
  const prose = (lines: string[]) => {
    const shown = lines
      .slice(0, Math.max(linesLeft, MIN_PROSE_LINES))
      .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
    linesLeft -= shown.length;
    const omitted = lines.length - shown.length;
    return [
      <Prose lines={shown} />,
      omitted > 0 && <p class="cut">The raw mail has {formatCount(omitted, 'more line')}.</p>,
    ];
  };
  return (
    <div class="body">
      {analysis.sections.map((section, part) => {
        const { lines, files } = section;
        const anchor = (file: number) => `${prefix}${part > 0 ? `p${part}` : ''}f${file + 1}`;
        if (files.length === 0) return prose(lines);
        return [
          prose(textAboveDiff(section)),
          <Diffstat files={files} anchor={anchor} />,
          files.map((file, at) => {
            const isShown = lineCount(file) <= linesLeft;
            if (isShown) linesLeft -= lineCount(file);
            const after = lines.slice(file.end, files[at + 1]?.start);
            const under = (row: number) => {
              const here = remarksAt.get(file)?.get(row);
              return here && <RemarkThreads remarks={here} links={links} />;
            };
            const number = numbers.get(file) ?? 0;
            const own = widened?.file === number ? widened : undefined;
            const widening =
              number > 0 && (hasFiles || own)
                ? { links, messageId: analysis.mail.messageId, file: number, widened: own }
                : undefined;
            return [
              <FileView file={file} id={anchor(at)} isShown={isShown} under={under} widening={widening} />,
              !isGitSignature(after) && prose(after),
            ];
          }),
        ];
      })}
      <Attachments analysis={analysis} links={links} />
    </div>
  );
}
