import type { CommandRecord } from '../../../archive/commands/records.ts';
import { UNPROVEN } from '../../../archive/phrases/authenticity.ts';
import type { Links } from '../../links.ts';

const OUTCOMES: Record<CommandRecord['status'], string> = {
  waiting: 'is about to be carried out',
  unconfirmed: `waits to be confirmed by a mailed link, since ${UNPROVEN}`,
  done: 'was carried out',
  refused: 'was refused',
};

/** Says on a mail's page what became of each of its commands. */
export function CommandNotices({ commands, links }: { commands: CommandRecord[]; links: Links }) {
  return (
    <>
      {commands.map(({ command, target, status, reason }) => (
        <p class={status === 'done' ? 'notice done' : 'notice'}>
          The command{' '}
          <code>
            <bdi>{command}</bdi>
          </code>{' '}
          {OUTCOMES[status]}
          {reason && `: ${reason}`}.{' '}
          {status === 'done' && target && <a href={links.mail(target)}>See its history.</a>}
        </p>
      ))}
    </>
  );
}
