import { VERIFIED_BY } from '../../archive/phrases/authenticity.ts';
import type { Authenticity } from '../../archive/read/authenticity.ts';
import { Badge } from './components.tsx';
import { PostForm, useMayTriage } from './triage/forms.tsx';
import { PATHS } from './triage/viewer.ts';

/** Most honest mail is unverified, so that gets no mark. */
export function AuthenticityMark({ authenticity: { result, by } }: { authenticity: Authenticity }) {
  if (result === 'suspect')
    return (
      <>
        {' '}
        <Badge>suspect</Badge>
      </>
    );
  return by && <span class="quiet"> · {VERIFIED_BY[by]}</span>;
}

interface NoticeProps {
  messageId: string;
  authenticity: Authenticity;
  lists: string[];
  isSeries: boolean;
}

export function SuspectNotice({ messageId, authenticity: { result, by }, lists, isSeries }: NoticeProps) {
  const mayTriage = useMayTriage(lists);
  const isSuspect = result === 'suspect';
  const form = mayTriage && (isSuspect || by === 'maintainer') && (
    <PostForm action={PATHS.confirm} values={{ mail: [messageId] }} class="inline">
      <button name="verdict" value={isSuspect ? 'confirmed' : 'auto'}>
        {isSuspect
          ? `Confirm who sent ${isSeries ? 'the series' : 'it'}`
          : 'Take back the confirmation of its sender'}
      </button>
    </PostForm>
  );
  if (!isSuspect) return form ? <div>{form}</div> : null;
  return (
    <div class="notice damage">
      <strong>This {isSeries ? 'series' : 'mail'} may be forged.</strong> Its sender's mail to this list
      otherwise verifies, and this does not. Until a maintainer confirms it, it replaces no patch, gives no
      review and moves no turn. {form}
    </div>
  );
}
