import type { ComponentChildren } from 'preact';
import type { SearchPage } from '../../archive/search/search.ts';
import { highlight } from '../../query/snippet.ts';
import type { Phrase } from '../../query/tree.ts';
import { ALL_LISTS, type Links } from '../links.ts';
import { Highlighted, PatchBadges, NO_SUBJECT, DateTime, PersonLink } from './components.tsx';

export function Results({
  items,
  links,
  phrases = [],
  lead,
}: {
  items: SearchPage['items'];
  links: Links;
  phrases?: Phrase[];
  /** Fills the start of each row, such as with a checkbox. */
  lead?: (mail: SearchPage['items'][number]) => ComponentChildren;
}) {
  return (
    <ol class="rows">
      {items.map((mail) => (
        <li>
          {lead && <span class="lead">{lead(mail)}</span>}
          <a class="title" href={links.mail(mail.messageId)}>
            <Highlighted snippet={highlight(mail.subject ?? NO_SUBJECT, phrases)} />
          </a>
          <PatchBadges mail={mail} />
          <span class="byline">
            <PersonLink person={mail.from} links={links} /> · <DateTime date={mail.date} />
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
