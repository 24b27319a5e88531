import type { MailStatus } from '../../../archive/read/mail-status.ts';
import type { SeriesOutline } from '../../../archive/read/series-outline.ts';
import type { HistoryEntry } from '../../../archive/tracking/history-entry.ts';
import { toDelegateTerm } from '../../../archive/search/mine.ts';
import type { Links } from '../../links.ts';
import { CorrectionForm, TriageForm, useMayTriage, WhyNoForm } from './forms.tsx';
import { byPosition, History, MAX_OPEN_ENTRIES } from './history.tsx';

type DelegateProps = Pick<MailStatus, 'delegate'> &
  Partial<Pick<MailStatus, 'delegateReason'>> & { links: Links };

export function Delegate({ delegate, delegateReason: reason, links }: DelegateProps) {
  if (delegate === null) return null;
  return (
    <>
      <a
        class="delegate"
        href={links.search({ q: `${toDelegateTerm(delegate)} is:open` })}
        title={`Handed to ${delegate}`}
      >
        → <bdi>{delegate}</bdi>
      </a>
      {reason?.code === 'rule' && <span class="quiet"> by the rule for {reason.source}</span>}
      {reason?.code === 'inherited' && (
        <span class="quiet">
          , who was handed <a href={links.mail(reason.source)}>an earlier mail</a>
        </span>
      )}
    </>
  );
}

interface PanelProps {
  id: string;
  /** With this, the forms act on the whole series. */
  series: SeriesOutline | null;
  lists: string[];
  history: HistoryEntry[];
}

/** The forms of a patch or series for those who may use them, and its history for everyone. */
export function TriagePanel({ id, series, lists, history }: PanelProps) {
  const values = series ? { series: [id] } : { mail: [id] };
  return (
    <>
      <WhyNoForm lists={lists} />
      <TriageForm
        values={values}
        lists={lists}
        button={series ? 'Apply to the series' : 'Apply'}
        offersBundle
      />
      {useMayTriage(lists) && (
        <details class="triage-more">
          <summary>Correct a revision or a landing</summary>
          <CorrectionForm values={values} lists={lists} />
        </details>
      )}
      {history.length > 0 && (
        <details class="triage-more" open={history.length <= MAX_OPEN_ENTRIES}>
          <summary>History</summary>
          <History entries={history} lists={lists} nameMails={series ? byPosition(series) : undefined} />
        </details>
      )}
    </>
  );
}
