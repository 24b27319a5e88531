import { worstState, type CheckRecord } from '../../archive/read/check-record.ts';
import type { CheckSummary } from '../../archive/read/check-summary.ts';
import { formatAge } from '../../archive/phrases/age.ts';
import type { Badges } from '../../archive/read/mail-rows.ts';
import type { Person } from '../../mail/person.ts';
import type { Snippet } from '../../query/highlight.ts';
import type { Tally } from '../../store/read/credits.ts';
import type { Links } from '../links.ts';
import { markup } from './markup.ts';

export const NO_SUBJECT = '(no subject)';

/** Turns an error's message or a hint into a sentence. */
export function toSentence(message: string): string {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

export function DateTime({ date, withTime }: { date: string | null; withTime?: boolean }) {
  if (date === null) return <span class="when">no date</span>;
  return markup`<time class="when" datetime="${date}">${date.slice(0, withTime ? 16 : 10).replace('T', ' ')}</time>`;
}

export function Age({ date }: { date: string | null }) {
  if (date === null) return <DateTime date={null} />;
  return (
    <time class="when" datetime={date} title={`since ${date.slice(0, 10)}`}>
      {formatAge(Date.now() - Date.parse(date))}
    </time>
  );
}

export function PersonLink({ person: { name, email }, links }: { person: Person; links: Links }) {
  return email === null
    ? markup`<span class="who"><bdi>${name ?? 'unknown sender'}</bdi></span>`
    : markup`<a class="who" href="${links.person(email)}" title="${email}"><bdi>${name ?? email}</bdi></a>`;
}

export function Badge({ tone, children }: { tone?: string; children: string }) {
  return markup`<span class="badge ${tone ?? children}">${children}</span>`;
}

function ReviewCounts({ tally }: { tally: Tally }) {
  const counts = Object.entries(tally)
    .filter(([, count]) => count > 0)
    .map(
      ([name, count]) =>
        markup`<abbr class="${name}" title="${count} ${name}-by">${name.charAt(0).toUpperCase()}${count}</abbr>`,
    );
  return markup`<span class="tally">${counts}</span>`;
}

export function LineCounts({ added, removed }: { added: number | null; removed: number | null }) {
  return added === null
    ? null
    : markup`<span class="counts"><span class="plus">+${added}</span> <span class="minus">−${removed}</span></span>`;
}

interface CheckBadgeProps {
  checks: Pick<CheckRecord, 'context' | 'state'>[];
  state?: CheckRecord['state'];
}

function CheckBadge({ checks, state = worstState(checks) }: CheckBadgeProps) {
  const title = [...new Set(checks.map((check) => `${check.context}: ${check.state}`))].join('\n');
  return state ? <span class={`badge ${state}`} title={title}>{`CI ${state}`}</span> : null;
}

export function CheckSummaryBadge({ summary }: { summary: CheckSummary | null }) {
  return summary && <CheckBadge checks={summary.contexts} state={summary.state} />;
}

/** A patch's reviews, size, damage, checks and state, in one row. */
export function PatchBadges({ mail }: { mail: Badges }) {
  const marks = [
    ReviewCounts(mail),
    LineCounts(mail),
    mail.authenticity?.result === 'suspect' && Badge({ children: 'suspect' }),
    mail.damaged && Badge({ children: 'damaged' }),
    mail.checks.length > 0 && CheckBadge({ checks: mail.checks }),
    mail.state && Badge({ children: mail.state }),
  ];
  return markup`<span class="marks">${marks}</span>`;
}

export function Highlighted({ snippet: { text, highlights } }: { snippet: Snippet }) {
  const marked = highlights.map(
    ({ start, end }, at) =>
      markup`${text.slice(highlights[at - 1]?.end ?? 0, start)}<mark>${text.slice(start, end)}</mark>`,
  );
  return markup`${marked}${text.slice(highlights.at(-1)?.end ?? 0)}`;
}

export function Tabs({
  tabs,
  label = 'Views',
}: {
  tabs: { label: string; href: string; current: boolean }[];
  label?: string;
}) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ label, href, current }) => (
        <a href={href} aria-current={current ? 'page' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function Pager({ previous, next }: { previous: string | null; next: string | null }) {
  return previous || next ? (
    <nav class="more" aria-label="Pages">
      {previous && (
        <a rel="prev" href={previous}>
          ← Previous page
        </a>
      )}
      {next && (
        <a rel="next" href={next}>
          Next page →
        </a>
      )}
    </nav>
  ) : null;
}

export function NextPageLink({ href }: { href: string | null }) {
  return <Pager previous={null} next={href} />;
}
