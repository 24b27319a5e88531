import { STATES, type Order } from '../../query/tree.ts';
import { readControls, ROLES, type Control } from './controls.ts';
import { SEARCH_FORM } from './layout.tsx';
import { markup } from './markup.ts';

/** The parameters that choose between discussions and mails. With neither, the query does. */
export type SearchView = { view?: 'discussions'; sort?: Order };

/** The common filters. They belong to the search box's form, and the route writes them into its query. */
export function FilterControls({ q, view }: { q: string; view: SearchView }) {
  const values = readControls(q);
  const text = (name: Control, label: string, placeholder: string) =>
    markup`<label>${label}<input form="${SEARCH_FORM}" name="${name}" value="${values[name]}" placeholder="${placeholder}" autocapitalize="off"></label>`;
  const choice = (name: 'role' | 'state', label: string, choices: (readonly [string, string])[]) => {
    const options = choices.map(
      ([value, shown]) =>
        markup`<option value="${value}"${value === values[name]?.toLowerCase() && ' selected'}>${shown}</option>`,
    );
    return markup`<label>${label}<select form="${SEARCH_FORM}" name="${name}">${options}</select></label>`;
  };
  return (
    <div class="controls" role="group" aria-label="Narrow the search">
      {Object.entries({ shown: q, ...view }).map(([name, value]) => (
        <input form={SEARCH_FORM} type="hidden" name={name} value={value} />
      ))}
      {text('person', 'Person', 'name or address')}
      {choice('role', 'Role', [...ROLES])}
      {text('path', 'Path', 'lib/ or ^lib/')}
      {text('after', 'From date', 'YYYY-MM-DD')}
      {text('before', 'Before date', 'YYYY-MM-DD')}
      {choice('state', 'State', [['', 'any'], ...STATES.map((state) => [state, state] as const)])}
      <button form={SEARCH_FORM}>Filter</button>
    </div>
  );
}
