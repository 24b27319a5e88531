import type { ArchiveRecord } from '../../archive/read/records.ts';
import type { Damage } from '../../patch/diff/model.ts';
import type { Links } from '../links.ts';
import { Layout } from './layout.tsx';

const DAMAGE_DESCRIPTIONS: Record<Damage, string> = {
  whitespace: 'tabs, indentation or blank lines were lost',
  wrapped: 'long lines were wrapped',
  nbsp: 'spaces became non-breaking spaces',
  truncated: 'the diff is cut short',
  malformed: 'a hunk does not match its line counts',
  obfuscated: 'a web archive rewrote addresses inside the diff',
};

export interface DamagedPatch {
  messageId: string;
  title: string;
}

/** A diff with rewritten addresses keeps its form, so git may well apply it. */
export function breaksGitAm(damage: Damage[]): boolean {
  return damage.some((kind) => kind !== 'obfuscated');
}

function WithoutRepair({ links, messageId }: { links: Links; messageId: string }) {
  return (
    <>
      <li>
        <a href={links.reply(messageId)}>Ask the author</a> to send it again with <code>git send-email</code>.
      </li>
      <li>
        Make the change by hand from <a href={`${links.api(messageId)}/diff`}>the diff</a>.
      </li>
    </>
  );
}

export function DamageNotice({
  links,
  record,
  canRepair,
}: {
  links: Links;
  record: ArchiveRecord;
  canRepair: boolean;
}) {
  const { patch, messageId, stateReason } = record;
  if (!patch || patch.damage.length === 0) return null;
  const isForeign = stateReason?.code === 'other-project';
  return (
    <div class="notice damage">
      <strong>This patch was damaged in the mail:</strong>{' '}
      {patch.damage.map((kind) => DAMAGE_DESCRIPTIONS[kind]).join('; ')}. It may not apply as it is. The diff
      below shows what could be recovered.
      <ul>
        <li>
          {canRepair && !isForeign ? (
            <a href={links.repair(messageId)} rel="nofollow">
              Repair it against the repository
            </a>
          ) : (
            <>
              {canRepair ? 'No linked repository has its files' : 'No repository is linked to this list'}, so
              it cannot be repaired here. The operator can link the project's with{' '}
              <code>patchtrail repo add</code>.
            </>
          )}
        </li>
        <WithoutRepair links={links} messageId={messageId} />
      </ul>
    </div>
  );
}

export function noRepairPage(links: Links, { messageId, title }: DamagedPatch, reason: string) {
  return (
    <Layout title={`No repair: ${title}`} links={links}>
      <h1>{title || messageId}</h1>
      <p class="notice">
        <strong>This patch cannot be repaired here.</strong> The archive {reason}.
      </p>
      <h2>What can be done</h2>
      <ul class="damage">
        <WithoutRepair links={links} messageId={messageId} />
        <li>
          If it is for another project, the operator can link that repository with{' '}
          <code>patchtrail repo add</code>.
        </li>
        <li>
          If you know the commit or the folder that it was made from, add <code>?base=COMMIT</code> or{' '}
          <code>?directory=FOLDER</code> to <code>{links.api(messageId)}/repair/diff</code>.
        </li>
      </ul>
      <p class="actions">
        <a href={links.mail(messageId)}>The mail</a>
      </p>
    </Layout>
  );
}
