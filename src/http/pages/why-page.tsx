import type { ComponentChildren } from 'preact';
import { shortCommitId } from '../../archive/phrases/commit.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { MailText } from '../../archive/read/discussion-text.ts';
import { describeEvidence, describeLines } from '../../archive/read/landing-phrases.ts';
import type { Lead } from '../../archive/why/lookalikes.ts';
import { GUESS } from '../../archive/why/why-lines.ts';
import type { Why } from '../../archive/why/why.ts';
import { touching } from '../../query/in-flight.ts';
import { formatLocation } from '../../query/location.ts';
import type { Links } from '../links.ts';
import { CommitId } from './commit-id.tsx';
import { Badge, DateTime, NextPageLink, NO_SUBJECT, PersonLink } from './components.tsx';
import { DiffTable, PlainDiff } from './diff-view.tsx';
import { LaterFixes } from './fixes.tsx';
import { Layout } from './layout.tsx';
import { Prose } from './prose.tsx';
import { Exchange } from './series-remarks.tsx';
import { Field } from './standing.tsx';

interface Props {
  links: Links;
  why: Why;
}

function Lines({ links, why: { location, lines } }: Props) {
  if (!location?.text) return null;
  return (
    <section class="file">
      <DiffTable>
        {location.text.map((text, at) => {
          const line = location.first + at;
          return (
            <tr class={lines.includes(line) ? 'hunk' : undefined}>
              <td class="number only">
                <a href={links.why(`${location.path}:${line}`)} rel="nofollow">
                  {line}
                </a>
              </td>
              <td>{text}</td>
            </tr>
          );
        })}
      </DiffTable>
    </section>
  );
}

function Items({ name, children }: { name: string; children: ComponentChildren[] }) {
  return children.length === 0 ? null : (
    <Field name={name}>
      <ul class="plain">
        {children.map((item) => (
          <li>{item}</li>
        ))}
      </ul>
    </Field>
  );
}

function leadItem(links: Links, { messageId, title, version, from, date, state }: Lead) {
  return (
    <>
      <a href={links.thread(messageId)}>
        <bdi>{title || NO_SUBJECT}</bdi>
      </a>{' '}
      · v{version} · <PersonLink person={from} links={links} /> · <DateTime date={date} />{' '}
      {state && <Badge>{state}</Badge>}
    </>
  );
}

function Facts({ links, why }: Props) {
  const { commit, messageId, evidence, similarity, location } = why;
  const another = (other: Why['passed' | 'others'][number], about = other.commit) => [
    <CommitId id={other.commit} />,
    ' ',
    <a href={links.why(about)} rel="nofollow">
      <bdi>{other.title}</bdi>
    </a>,
  ];
  return (
    <dl class="facts">
      <Field name="Commit">
        <CommitId id={commit} /> <bdi>{why.title}</bdi> · <PersonLink person={why.author} links={links} /> ·{' '}
        <DateTime date={why.date} />
        {why.others.length > 0 && <span class="quiet"> · it wrote line {describeLines(why.lines)}</span>}
      </Field>
      {why.revertedBy && (
        <Field name="Reverted by">
          <CommitId id={why.revertedBy} />
        </Field>
      )}
      <Field name="Patch">
        {messageId && evidence
          ? [
              <a href={links.mail(messageId)}>The mail</a>,
              <span class="quiet"> · {describeEvidence({ evidence, similarity: similarity ?? 0 })}</span>,
            ]
          : 'No mail in the archive matches this commit.'}
      </Field>
      <Items name="Looked through">{why.passed.map((each) => [`${each.how} by `, another(each)])}</Items>
      <Items name="Other lines">
        {why.others.map((each) => [
          `${describeLines(each.lines)}: `,
          another(each, `${location?.path}:${each.lines[0]}`),
        ])}
      </Items>
      <Items name="Revisions">
        {(why.revisions.length > 1 ? why.revisions : []).map((each) => [
          <DateTime date={each.date} />,
          ' ',
          <a href={links.mail(each.messageId)}>v{each.version}</a>,
          ' ',
          each.state && <Badge>{each.state}</Badge>,
        ])}
      </Items>
      {why.reviewers.map((reviewer) => (
        <Field name={reviewer.key}>
          <PersonLink person={reviewer} links={links} />
        </Field>
      ))}
      <LaterFixes name="Later fixes" fixes={why.fixedBy} links={links} />
      <Items name="Named by">{why.namedBy.map((lead) => leadItem(links, lead))}</Items>
    </dl>
  );
}

function Mail({ links, mail, names }: { links: Links; mail: MailText; names: Map<number, string | null> }) {
  const { number, messageId, from, date, subject, answers, text } = mail;
  const answered = answers !== null && names.get(answers);
  return (
    <article class="said" id={`m${number}`}>
      <p class="remark-head">
        <a href={links.mail(messageId)}>#{number}</a>
        <PersonLink person={from} links={links} />
        <DateTime date={date} withTime />
        {answers !== null && (
          <a href={`#m${answers}`}>answers {answered ? <bdi>{answered}</bdi> : `#${answers}`}</a>
        )}
      </p>
      {subject && <h3>{subject}</h3>}
      <Prose lines={text.split('\n')} />
    </article>
  );
}

export function whyPage(links: Links, about: string, why: Why) {
  const { location, messageId, guesses, remarks, edits, discussion } = why;
  const title = `Why ${location ? formatLocation(location) : shortCommitId(why.commit)}`;
  const names = new Map(discussion.items.map(({ number, from }) => [number, from.name ?? from.email]));
  return (
    <Layout title={title} links={links} q={about} feed={links.feed}>
      <h1>{title}</h1>
      <Lines links={links} why={why} />
      <Facts links={links} why={why} />
      <p class="actions">
        {location && /\w/.test(location.path) && (
          <a href={links.search({ view: 'queue', q: touching('', location) })}>In flight for this file</a>
        )}
        {messageId && (
          <a href={links.similar(messageId)} rel="nofollow">
            Similar patches
          </a>
        )}
      </p>
      {why.message && [<h2>The commit's message</h2>, <Prose lines={why.message.split('\n')} />]}
      {guesses.length > 0 && [
        <h2>Where it may come from</h2>,
        <p class="notice">{GUESS}</p>,
        <ul>
          {guesses.map((guess) => (
            <li>{leadItem(links, guess)}</li>
          ))}
        </ul>,
      ]}
      {remarks.length > 0 && [
        <h2>Remarks on these lines</h2>,
        remarks.map((remark) => <Exchange remark={remark} links={links} isOpen />),
      ]}
      {edits && (
        <details class="change">
          <summary>What the maintainer changed</summary>
          <PlainDiff lines={edits.split('\n')} />
        </details>
      )}
      {discussion.items.length > 0 && [
        <h2>Discussion</h2>,
        <p class="quiet">
          Diffs, signatures and most quoted lines are left out.
          {discussion.elsewhere > 0 &&
            messageId && [
              ' ',
              <a href={links.series(messageId)}>Its series</a>,
              ` has ${formatCount(discussion.elsewhere, 'more mail')} on other patches.`,
            ]}
        </p>,
        discussion.items.map((mail) => <Mail links={links} mail={mail} names={names} />),
        <NextPageLink href={discussion.next && links.why(about, discussion.next)} />,
      ]}
    </Layout>
  );
}
