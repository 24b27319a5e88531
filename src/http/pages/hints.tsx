import type { Hint } from '../../query/hints.ts';
import { toSentence } from './components.tsx';

export function Hints({ hints, linkTo }: { hints: Hint[]; linkTo: (q: string) => string }) {
  return (
    <>
      {hints.map(({ message, query }) => (
        <p class="notice hint">
          {toSentence(message)}{' '}
          {query !== null && (
            <>
              Did you mean{' '}
              <a href={linkTo(query)}>
                <code>{query}</code>
              </a>
              ?
            </>
          )}
        </p>
      ))}
    </>
  );
}
