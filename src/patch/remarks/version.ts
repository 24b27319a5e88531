// One version of a patch or cover, in the form in which remarks are held against it.
import type { Analysis } from '../analyse.ts';
import { comparablePart, type Part } from '../interdiff.ts';
import { squeeze } from './read.ts';

export interface FileText extends Part {
  /** The lines that have text, each between line feeds. */
  text: string;
}

export interface Version {
  /** The title and the message without white space. Trailers that reviews add are left out. */
  message: string;
  files: FileText[];
  /** All added and removed lines. */
  changes: string;
}

const ADDED_TRAILER = /^(?:(?:reviewed|acked|tested)-by|cc):/i;

export const hasText = (line: string) => !line.startsWith('@@') && line.slice(1).trim() !== '';

/** White space stays, since many remarks are about it. */
export const joinRows = (lines: string[]) => `\n${lines.join('\n')}\n`;

export function toVersion({ patch, subject, sections }: Analysis): Version {
  const message = (patch?.message ?? sections[0]?.lines ?? []).filter((line) => !ADDED_TRAILER.test(line));
  const files = (patch?.files ?? []).map(comparablePart);
  const changed = ({ name, header = [], lines }: Part) =>
    [name, ...header, ...lines.filter((line) => /^[+-]/.test(line))].join('\n');
  return {
    message: squeeze([subject.title, ...message].join('\n')),
    files: files.map((file) => ({ ...file, text: joinRows(file.lines.filter(hasText)) })),
    changes: files.map(changed).join('\n'),
  };
}
