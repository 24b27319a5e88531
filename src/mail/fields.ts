import { bodyOffset } from './header.ts';

export interface WrittenField {
  /** In lower case, or '' for a line that is no field. */
  name: string;
  /** The whole field with its line end, as Latin-1, so that joining all gives the header's bytes again. */
  text: string;
  value: string;
}

/** Every field of a header in its order, including those that `Header` passes over. */
export function splitFields(raw: Buffer): WrittenField[] {
  return raw
    .toString('latin1', 0, bodyOffset(raw))
    .split(/(?<=\n)(?![ \t])/)
    .map((text) => {
      const [start = '', name = ''] = /^([!-9;-~]+)[ \t]*:/.exec(text) ?? [];
      return { name: name.toLowerCase(), text, value: text.slice(start.length).replace(/\s+/g, ' ').trim() };
    });
}
