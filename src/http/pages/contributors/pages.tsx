// The pages around a mailed link. Mail scanners open links, so each only shows a button.
import type { ComponentChildren } from 'preact';
import type { CommandRecord } from '../../../archive/commands/records.ts';
import { STOP_MS } from '../../../archive/contributors/links.ts';
import { MAILED_PATHS } from '../../../archive/notifications/mailed-urls.ts';
import type { Subscription } from '../../../archive/notifications/unsubscribe.ts';
import type { Titles } from '../../../archive/read/titles.ts';
import type { LinkRow } from '../../../store/contributors/links.ts';
import { pathTo } from '../../base-path.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { Layout } from '../layout.tsx';
import { PATHS } from '../triage/viewer.ts';

export function messagePage(title: string, children: ComponentChildren) {
  return (
    <Layout title={title} links={linksOf(ALL_LISTS)}>
      <h1>{title}</h1>
      {children}
    </Layout>
  );
}

/** It names no address, and so is the same for all. */
export const signInAskedPage = () =>
  messagePage(
    'Check your mail',
    <>
      <p role="status">
        If that address can sign in here, a link is on its way to it. It works once, within 30 minutes.
      </p>
      <p class="quiet">
        If none comes, look among your spam, and check that you gave the address that you post from. An
        address gets only a few links in an hour, and none after it has unsubscribed from them.
      </p>
    </>,
  );

export const tieAskedPage = () =>
  messagePage(
    'Check your mail',
    <p role="status">
      A link is on its way to that address, unless it has had too many. Open it in this browser within 30
      minutes. <a href={pathTo(PATHS.account)}>Go back.</a>
    </p>,
  );

export const refusedLinkPage = (reason: string) =>
  messagePage('This link does not work', [
    <p class="notice" role="alert">
      {reason}
    </p>,
    <p>
      <a href={pathTo(PATHS.signIn)}>Sign in.</a>
    </p>,
  ]);

interface LinkProps {
  link: LinkRow;
  key: string;
  csrfToken: string;
  commands: CommandRecord[];
  titles: Titles;
}

function describeLink({ link: { purpose, address, subject }, commands, titles }: LinkProps) {
  if (purpose === 'tie')
    return {
      button: 'Add the address',
      text: (
        <p>
          This makes {address} another address of {subject}.
        </p>
      ),
    };
  if (purpose !== 'command') return { button: 'Sign in', text: <p>This signs you in as {address}.</p> };
  const links = linksOf(ALL_LISTS);
  const text = [
    <p>
      <a href={links.mail(subject)}>A reply</a> in the name of {address} asks for the following. Confirm it
      only if you wrote that reply.
    </p>,
    <ul>
      {commands.map(({ command, target }) => (
        <li>
          <code>
            <bdi>{command}</bdi>
          </code>{' '}
          on {target && <a href={links.mail(target)}>{titles.get(target) || target}</a>}
        </li>
      ))}
    </ul>,
  ];
  return { button: 'Confirm', text };
}

export function linkPage(props: LinkProps) {
  const { button, text } = describeLink(props);
  return messagePage(button, [
    text,
    <form method="post" action={pathTo(MAILED_PATHS.link)}>
      <input type="hidden" name="_csrf" value={props.csrfToken} />
      <input type="hidden" name="key" value={props.key} />
      <button>{button}</button>
    </form>,
  ]);
}

const STOP_DAYS = STOP_MS / 86_400_000;

function KeyButton({ query, label }: { query: Record<string, string>; label: string }) {
  return (
    <form
      method="post"
      action={`${pathTo(MAILED_PATHS.unsubscribe)}?${new URLSearchParams(query).toString()}`}
    >
      <button>{label}</button>
    </form>
  );
}

function describeStop(found: Subscription): string {
  if ('link' in found)
    return `For ${STOP_DAYS} days, your address gets no link to sign in or to confirm something. Watches go on.`;
  return found.webhook.owner === null
    ? 'The notifications that the operator set up for this address stop, for all who read it. Only the operator can start them again.'
    : 'The watch that sent you the mail stops. Your other watches go on.';
}

export function unsubscribePage(found: Subscription | undefined, key: string, isAnswer: boolean) {
  if (!found)
    return messagePage(
      'Nothing to stop',
      <p>What sent you this mail has been stopped already, or the link is cut short.</p>,
    );
  if ('link' in found && found.link.stopped === null && isAnswer)
    return messagePage('Links are allowed again', <a href={pathTo(PATHS.signIn)}>Sign in.</a>);
  const isStopped = 'link' in found ? (found.link.stopped ?? 0) > Date.now() - STOP_MS : isAnswer;
  return messagePage(isStopped ? 'You are unsubscribed' : 'Unsubscribe', [
    <p>{describeStop(found)}</p>,
    !isStopped && <KeyButton query={{ key }} label="Unsubscribe" />,
    isStopped && 'link' in found && <KeyButton query={{ key, resume: 'true' }} label="Allow links again" />,
  ]);
}
