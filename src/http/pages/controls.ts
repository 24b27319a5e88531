// Moves filters between a query and the fields of a form, so that the query stays the only record of a search.
import { isWholeAddress } from '../../query/people.ts';
import { findFilters, hasOpenOr } from './filters.ts';

export const CONTROLS = ['person', 'path', 'after', 'before', 'state'] as const;
export type Control = (typeof CONTROLS)[number];
/** `role` is the prefix that the person is searched with. */
export type ControlValues = Partial<Record<Control | 'role', string>>;

export const ROLES = new Map([
  ['involves', 'any role'],
  ['from', 'sender'],
  ['author', 'author'],
  ['reviewed-by', 'reviewer'],
  ['acked-by', 'acker'],
  ['tested-by', 'tester'],
  ['reported-by', 'reporter'],
]);
const ANY_ROLE = 'involves';

function prefixesOf(control: Control): string[] {
  return control === 'person' ? ['person', ...ROLES.keys()] : [control === 'path' ? 'file' : control];
}

const filterOf = (filters: ReturnType<typeof findFilters>, control: Control) =>
  filters.find(({ field }) => prefixesOf(control).includes(field));

/** The first filter of the query that each control could have written. */
export function readControls(q: string): ControlValues {
  const values: ControlValues = {};
  const filters = findFilters(q);
  for (const control of CONTROLS) values[control] = filterOf(filters, control)?.value;
  const role = filterOf(filters, 'person')?.field ?? '';
  return { ...values, role: ROLES.has(role) ? role : ANY_ROLE };
}

function termOf(control: Control, values: ControlValues): string {
  const typed = values[control]?.replace(/["“”]/g, '').trim() ?? '';
  const value = control === 'person' ? (/<(\S+@\S+)>/.exec(typed)?.[1] ?? typed) : typed;
  const role = ROLES.has(values.role ?? '') ? values.role : ANY_ROLE;
  // A whole address also stands for the person's other addresses.
  const ofPerson = role === ANY_ROLE && isWholeAddress(value) ? 'person' : role;
  const prefix = control === 'person' ? ofPerson : prefixesOf(control)[0];
  return value && `${prefix}:${/[\s()]/.test(value) ? `"${value}"` : value}`;
}

/** Writes the controls that differ from those of the query that was `shown` into the query that was typed. */
export function applyControls(typed: string, shown: string, values: ControlValues): string {
  const before = readControls(shown);
  const changed = CONTROLS.filter(
    (control) => termOf(control, values).toLowerCase() !== termOf(control, before).toLowerCase(),
  );
  const rest = changed.reduce(
    (q, control) => (before[control] ? (filterOf(findFilters(q), control)?.rest ?? q) : q),
    typed,
  );
  const terms = changed.map((control) => termOf(control, values)).filter(Boolean);
  return [terms.length > 0 && hasOpenOr(rest) ? `(${rest})` : rest, ...terms].join(' ').trim();
}
