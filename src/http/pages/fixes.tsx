import { shortCommitId } from '../../archive/phrases/commit.ts';
import { BY_TITLE } from '../../archive/phrases/fixes.ts';
import type { ArchiveRecord } from '../../archive/read/records.ts';
import type { FixedByEntry } from '../../archive/references/fixed-by.ts';
import type { FixesEntry } from '../../archive/references/fixes.ts';
import type { Links } from '../links.ts';
import { CommitId } from './commit-id.tsx';
import { Badge, DateTime, NO_SUBJECT, PersonLink } from './components.tsx';
import { Field } from './standing.tsx';

interface OriginProps {
  links: Links;
  entry: Pick<FixesEntry, 'source' | 'evidence'>;
  /** The Message-ID of the patch that is the fix. */
  fix: string;
}

function Origin({ links, entry: { source, evidence }, fix }: OriginProps) {
  return (
    <span class="quiet">
      {source !== fix && [' · ', <a href={links.mail(source)}>said in a reply</a>]}
      {evidence === 'title' && ` · ${BY_TITLE}`}
    </span>
  );
}

export function LaterFixes({ name, fixes, links }: { name: string; fixes: FixedByEntry[]; links: Links }) {
  if (fixes.length === 0) return null;
  return (
    <Field name={name}>
      <ul class="plain">
        {fixes.map((fix) => (
          <li>
            {fix.commit && <CommitId id={fix.commit} />}{' '}
            <a href={links.mail(fix.messageId)}>
              <bdi>{fix.title || NO_SUBJECT}</bdi>
            </a>{' '}
            · <PersonLink person={fix.from} links={links} /> · <DateTime date={fix.date} />{' '}
            {!fix.commit && fix.state && <Badge>{fix.state}</Badge>}
            <Origin links={links} entry={fix} fix={fix.messageId} />
          </li>
        ))}
      </ul>
    </Field>
  );
}

export function Fixes({
  links,
  record: { messageId, fixes, fixedBy },
}: {
  links: Links;
  record: ArchiveRecord;
}) {
  return (
    <>
      <LaterFixes name="Later fixed by" fixes={fixedBy.filter(({ commit }) => commit)} links={links} />
      <LaterFixes name="Proposed fixes" fixes={fixedBy.filter(({ commit }) => !commit)} links={links} />
      {fixes.map((fixed) => {
        const name = [<code>{shortCommitId(fixed.commit)}</code>, ' ', <bdi>{fixed.title}</bdi>];
        return (
          <Field name="Fixes">
            {fixed.messageId ? <a href={links.mail(fixed.messageId)}>{name}</a> : name}
            <Origin links={links} entry={fixed} fix={messageId} />
          </Field>
        );
      })}
    </>
  );
}
