import type { SeriesRecord } from '../../archive/read/series-record.ts';
import type { Links } from '../links.ts';
import { ApplyCommands, NoBaseNotice } from './base.tsx';
import { CannotApply } from './damage.tsx';
import type { Applying } from './read-applying.ts';
import { Warnings } from './warnings.tsx';

export function ApplySection({
  links,
  series,
  applying: props,
}: {
  links: Links;
  series: SeriesRecord;
  applying: Applying;
}) {
  const { origin, isPrivate, damaged } = props;
  return (
    <>
      {series.patches.length > 0 && [
        <h2>Apply it</h2>,
        damaged.length > 0 ? (
          <CannotApply
            links={links}
            patches={damaged}
            repair={props.canRepair ? { key: series.key, origin, isPrivate } : null}
          />
        ) : (
          <>
            {props.canRepair && <NoBaseNotice series={series} links={links} />}
            <ApplyCommands series={series} links={links} origin={origin} isPrivate={isPrivate} />
          </>
        ),
        <p class="quiet">
          The <a href={links.seriesMbox(series.key)}>mbox</a> includes the review trailers that were given in
          replies.{series.missing.length > 0 && ' It has only the patches that arrived.'}
        </p>,
        <Warnings warnings={series.warnings} />,
      ]}
    </>
  );
}
