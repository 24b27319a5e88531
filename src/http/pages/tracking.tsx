import { worstFirst, type CheckRecord } from '../../archive/read/check-record.ts';
import { Badge, DateTime } from './components.tsx';

/** A longer description is a log, which keeps its lines and is folded so that the patch stays in view. */
const MAX_INLINE_LENGTH = 120;

function Check({ check: { context, state, url, description, by, date } }: { check: CheckRecord }) {
  const text = description?.trimEnd() ?? '';
  const firstLine = text.trimStart().split('\n', 1)[0] ?? '';
  const isLog = text.includes('\n') || text.length > MAX_INLINE_LENGTH;
  return (
    <li>
      <Badge>{state}</Badge>{' '}
      <b>
        {url ? (
          <a href={url} rel="nofollow noreferrer">
            {context}
          </a>
        ) : (
          context
        )}
      </b>{' '}
      {!isLog && text}{' '}
      <span class="quiet">
        <bdi>{by}</bdi>, <DateTime date={date} withTime />
      </span>
      {isLog && (
        <details>
          <summary>
            {firstLine.length > MAX_INLINE_LENGTH ? `${firstLine.slice(0, MAX_INLINE_LENGTH)}…` : firstLine}
          </summary>
          <pre class="command">{text}</pre>
        </details>
      )}
    </li>
  );
}

export function Checks({ checks }: { checks: CheckRecord[] }) {
  return (
    <ul class="plain">
      {worstFirst(checks).map((check) => (
        <Check check={check} />
      ))}
    </ul>
  );
}
