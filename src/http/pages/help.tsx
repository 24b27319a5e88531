import type { Links } from '../links.ts';
import { Layout } from './layout.tsx';

const EXAMPLES = [
  ['redir_tbl_size', 'A word. Case and accents are ignored, and an underscore is part of a word'],
  ['"use after free"', 'A phrase. Code such as port->state is also searched as a phrase'],
  ['mlx5_ib_*', 'Words that start this way'],
  ['leak (kfree OR vfree) -subject:RFC', 'AND is implied; OR, NOT, a minus sign and brackets combine terms'],
  ['subject:leak from:ada', 'In the subject or the sender; also to:, cc: and body:'],
  ['file:opensm/ removed:redir_tbl_size', 'In a diff; also added: and func:'],
  [
    'signed-off-by:hal reviewed-by:ada',
    'People in trailers and reviews; also author:, acked-by: and tested-by:',
  ],
  ['fixes:841991c4', 'The commit that a Fixes line names'],
  ['after:2019-03 before:2020', 'By date; also d:2019-03-01..2019-06-30 and d:2.weeks.ago..'],
  ['is:patch is:unreviewed', 'Also is:cover, pull, reply, series, open, complete, damaged and unsigned'],
  ['state:superseded version:3..', "A patch's state and its series' version"],
  ['is:landed commit:841991c4', 'Patches that became a commit; also is:reverted'],
  ['is:patch NOT is:landed NOT state:superseded', 'Work that was dropped'],
  ['check:fail is:open', 'The latest result of a CI check: pending, success, warning or fail'],
  ['has:diff has:attachment', 'Mail that has a diff or an attachment'],
  ['s:leak dfn:main.c dfa:kfree', 'The prefixes of public-inbox work too'],
] as const;

export function SyntaxHelp({ links }: { links: Links }) {
  return (
    <dl class="syntax">
      {EXAMPLES.map(([q, meaning]) => (
        <>
          <dt>
            <a href={links.search({ q })} rel="nofollow">
              <code>{q}</code>
            </a>
          </dt>
          <dd>{meaning}</dd>
        </>
      ))}
    </dl>
  );
}

export function helpPage(links: Links, origin: string) {
  return (
    <Layout title="Search syntax" links={links}>
      <h1>Search syntax</h1>
      <SyntaxHelp links={links} />
      <h2>With b4 and lei</h2>
      <pre class="command">
        {[
          `git config b4.midmask ${origin}${links.root}%s`,
          `git config b4.linkmask ${origin}${links.root}%s`,
          `git config b4.searchmask '${origin}${links.root}?x=m&t=1&q=%s'`,
          `lei q -O ${origin}${links.root} 'dfn:main.c AND rt:2.weeks.ago..'`,
        ].join('\n')}
      </pre>
    </Layout>
  );
}
