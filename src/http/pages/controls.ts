// Moves filters between a query and the fields of a form, so that the query stays the only record of a search.
import { findFilters, hasOpenOr } from './filters.ts';

export const CONTROLS = ['person', 'path', 'after', 'before', 'state'] as const;
export type Control = (typeof CONTROLS)[number];
export type ControlValues = Partial<Record<Control, string>>;

function prefixOf(control: Control, value: string): string {
  if (control === 'person') return value.includes('@') ? 'person' : 'from';
  return control === 'path' ? 'file' : control;
}

/** Takes the first filter that each control could have written out of the query. */
export function splitControls(q: string): { rest: string; values: ControlValues } {
  const values: ControlValues = {};
  let rest = q;
  for (const control of CONTROLS) {
    const filter = findFilters(rest).find(({ field, value }) => field === prefixOf(control, value));
    if (filter) [values[control], rest] = [filter.value, filter.rest];
  }
  return { rest, values };
}

export function joinControls(rest: string, values: ControlValues): string {
  const terms = CONTROLS.flatMap((control) => {
    const typed = values[control]?.replace(/["“”]/g, '').trim() ?? '';
    const value = control === 'person' ? (/<(\S+@\S+)>/.exec(typed)?.[1] ?? typed) : typed;
    return value ? `${prefixOf(control, value)}:${/[\s()]/.test(value) ? `"${value}"` : value}` : [];
  });
  return [terms.length > 0 && hasOpenOr(rest) ? `(${rest})` : rest, ...terms].join(' ').trim();
}
