import type { ThreadEntry } from '../../archive/read/thread.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { Links } from '../links.ts';
import { PatchBadges, NextPageLink, NO_SUBJECT, DateTime, PersonLink } from './components.tsx';
import { Layout } from './layout.tsx';
import { MailBody } from './mail-body.tsx';
import { DEEPEST_INDENT, ThreadTree } from './thread-tree.tsx';

export const MAILS_PER_PAGE = 100;
const LINES_PER_MAIL = 600;

interface ThreadProps {
  links: Links;
  entries: ThreadEntry[];
  current: string;
  /** The index in `entries` of this page's first mail. `analyses` starts with that mail. */
  first: number;
  analyses: Analysis[];
}

export function threadPage({ links, entries, current, first, analyses }: ThreadProps) {
  const title = entries[0]?.summary.subject ?? NO_SUBJECT;
  const hrefOf = ({ summary }: ThreadEntry, at: number) =>
    `${at >= first && at < first + analyses.length ? '' : links.thread(summary.messageId)}#m${at + 1}`;
  const next = entries[first + analyses.length];
  return (
    <Layout title={title} links={links} feed={links.threadFeed(current)}>
      <h1>{title}</h1>
      <p class="meta">
        {formatCount(entries.length, 'mail')} ·{' '}
        <a href={`${links.mail(current)}t.mbox.gz`} rel="nofollow">
          mbox.gz
        </a>{' '}
        ·{' '}
        <a href={links.threadFeed(current)} rel="nofollow">
          Atom feed of this thread
        </a>
      </p>
      <ThreadTree entries={entries} current={current} links={links} hrefOf={hrefOf} />
      {entries.slice(first, first + analyses.length).map(({ summary: mail }, offset) => {
        const [analysis, id] = [analyses[offset], `m${first + offset + 1}`];
        return (
          <article id={id} class={`mail d${Math.min(mail.depth, DEEPEST_INDENT)}`}>
            {/* Links made for public-inbox reach the current mail as #u. */}
            <header id={mail.messageId === current ? 'u' : undefined}>
              <PersonLink person={mail.from} links={links} />
              <a class="subject" href={links.mail(mail.messageId)}>
                {mail.subject ?? NO_SUBJECT}
              </a>
              {(mail.kind === 'patch' || mail.authenticity?.result === 'suspect') && (
                <PatchBadges mail={mail} />
              )}
              <DateTime date={mail.date} withTime />
              <a href={links.reply(mail.messageId)}>Reply</a>
            </header>
            {analysis && <MailBody analysis={analysis} links={links} prefix={id} maxLines={LINES_PER_MAIL} />}
          </article>
        );
      })}
      <NextPageLink href={next ? links.thread(next.summary.messageId) : null} />
    </Layout>
  );
}
