import { STATES, type Order } from '../../query/tree.ts';
import type { Links } from '../links.ts';
import { splitControls, type Control } from './controls.ts';

const TEXT_CONTROLS: [Control, label: string, placeholder: string][] = [
  ['person', 'Person', 'name or email'],
  ['path', 'Path', 'lib/ or ^lib/'],
  ['after', 'From date', 'YYYY-MM-DD'],
  ['before', 'Before date', 'YYYY-MM-DD'],
];

/** A form for the common filters. The route writes its fields into the query. */
export function FilterControls({ links, q, sort }: { links: Links; q: string; sort: Order }) {
  const { rest, values } = splitControls(q);
  return (
    <form class="controls" action={links.root} aria-label="Narrow the search">
      <input type="hidden" name="q" value={rest} />
      <input type="hidden" name="sort" value={sort} />
      {TEXT_CONTROLS.map(([name, label, placeholder]) => (
        <label>
          {label}
          <input name={name} value={values[name]} placeholder={placeholder} autocapitalize="off" />
        </label>
      ))}
      <label>
        State
        <select name="state">
          <option value="">any</option>
          {STATES.map((state) => (
            <option value={state} selected={state === values.state?.toLowerCase()}>
              {state}
            </option>
          ))}
        </select>
      </label>
      <button>Filter</button>
    </form>
  );
}
