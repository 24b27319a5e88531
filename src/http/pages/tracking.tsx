import type { CheckRecord } from '../../archive/check-record.ts';
import type { DecisionRecord } from '../../archive/tracking.ts';
import { Badge, When } from './bits.tsx';

export function Checks({ checks }: { checks: CheckRecord[] }) {
  return (
    <ul class="plain">
      {checks.map(({ context, state, url, description, by, date }) => (
        <li>
          <Badge>{state}</Badge>{' '}
          {url ? (
            <a href={url} rel="nofollow noreferrer">
              {context}
            </a>
          ) : (
            context
          )}{' '}
          {description}{' '}
          <span class="quiet">
            <bdi>{by}</bdi>, <When date={date} withTime />
          </span>
        </li>
      ))}
    </ul>
  );
}

export function StateHistory({ decisions }: { decisions: DecisionRecord[] }) {
  return (
    <ul class="plain quiet">
      {decisions.toReversed().map(({ state, note, by, date }) => (
        <li>
          <When date={date} withTime /> <bdi>{by}</bdi>{' '}
          {state ? `set ${state}` : 'handed it back to the archive'}
          {note && `: ${note}`}
        </li>
      ))}
    </ul>
  );
}
