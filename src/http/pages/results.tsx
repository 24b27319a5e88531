import type { ResultPage } from '../../archive/search/search.ts';
import { highlight, type Finder } from '../../query/highlight.ts';
import { ALL_LISTS, type Links } from '../links.ts';
import { Highlighted, PatchBadges, NO_SUBJECT, DateTime, PersonLink } from './components.tsx';
import { markup } from './markup.ts';
import { RowCheckbox } from './triage/forms.tsx';
import { Delegate } from './triage/panel.tsx';
import { useViewer } from './triage/viewer.ts';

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
  const viewer = useViewer();
  const rows = items.map((mail) => {
    const { messageId, snippet, delegate, lists } = mail;
    const subject = mail.subject ?? NO_SUBJECT;
    const byline = [
      PersonLink({ person: mail.from, links }),
      ' · ',
      DateTime(mail),
      delegate && [' · ', <Delegate delegate={delegate} links={links} />],
      links.list === ALL_LISTS && ` · ${lists.join(', ')}`,
    ];
    const parts = [
      viewer && checkboxesFor && mail.state && (
        <RowCheckbox of={checkboxesFor} id={messageId} title={subject} lists={lists} />
      ),
      markup`<a class="title" href="${links.mail(messageId)}">${Highlighted({ snippet: highlight(subject, find) })}</a>`,
      PatchBadges({ mail }),
      markup`<span class="byline">${byline}</span>`,
      snippet?.text && markup`<span class="snippet">${Highlighted({ snippet })}</span>`,
    ];
    return markup`<li>${parts}</li>`;
  });
  return markup`<ol class="rows">${rows}</ol>`;
}
