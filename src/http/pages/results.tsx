import type { ResultPage } from '../../archive/search/search.ts';
import { highlight, type Finder } from '../../query/highlight.ts';
import { ALL_LISTS, type Links } from '../links.ts';
import { Highlighted, PatchBadges, NO_SUBJECT, DateTime, PersonLink } from './components.tsx';
import { RowCheckbox } from './triage/forms.tsx';
import { Delegate } from './triage/panel.tsx';

export function Results({
  items,
  links,
  find = () => [],
  checkboxesFor,
}: {
  items: ResultPage['items'];
  links: Links;
  /** What to highlight in a subject. */
  find?: Finder;
  /** What a checked row stands for, on a page with a `RowsForm`. */
  checkboxesFor?: 'mail' | 'series';
}) {
  return (
    <ol class="rows">
      {items.map((mail) => (
        <li>
          {checkboxesFor && mail.state && (
            <RowCheckbox
              of={checkboxesFor}
              id={mail.messageId}
              title={mail.subject ?? NO_SUBJECT}
              lists={mail.lists}
            />
          )}
          <a class="title" href={links.mail(mail.messageId)}>
            <Highlighted snippet={highlight(mail.subject ?? NO_SUBJECT, find)} />
          </a>
          <PatchBadges mail={mail} />
          <span class="byline">
            <PersonLink person={mail.from} links={links} /> · <DateTime date={mail.date} />
            {mail.delegate && [' · ', <Delegate delegate={mail.delegate} links={links} />]}
            {links.list === ALL_LISTS && ` · ${mail.lists.join(', ')}`}
          </span>
          {mail.snippet?.text && (
            <span class="snippet">
              <Highlighted snippet={mail.snippet} />
            </span>
          )}
        </li>
      ))}
    </ol>
  );
}
