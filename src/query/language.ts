/** The query language in brief, for those who have only an API's description. docs/search.md has all of it. */
export const QUERY_LANGUAGE = [
  'Terms are joined by AND; OR, NOT, -term and brackets combine them. "A phrase" is in quotes, and word* starts a word.',
  'Text: subject: body: from: to: cc:. Diffs: file:PATH (file:^lib/ from the top) added: removed: func:.',
  'People: author: reviewed-by: signed-off-by: person:ADDRESS involves:NAME.',
  'Dates: after:2023-05 before:2024 d:2019-03..2019-06 d:2.weeks.ago..',
  'Kinds: is:patch is:cover is:reply is:pull; is:series makes the other terms judge whole series.',
  'Outcome: is:open is:landed is:reverted is:unreviewed is:conflicting state:superseded waiting:review|author|maintainer check:fail.',
  'Also: commit:ID fixes:ID thread:MESSAGE-ID mid:MESSAGE-ID version:2.. project: prefix: list:.',
  'Example: file:lib/ is:patch after:2023 NOT is:landed',
].join(' ');
