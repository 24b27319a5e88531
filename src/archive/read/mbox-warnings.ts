import { toRecord } from '../../patch/record.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { MboxOptions } from './downloads.ts';
import { readAnalysis } from './mail.ts';
import { describeMissing } from './series-phrases.ts';
import { readSeries } from './series-record.ts';
import { filterRespaced } from '../../store/bases/respaced.ts';

interface MboxWarning {
  message: string;
  /** The option that includes what the message says is left out. */
  unless?: 'dependencies' | 'allTags';
}

/** What someone should know before they apply these patches, the mbox of this mail's series. */
export async function* mboxWarnings(
  db: Database,
  row: MessageRow,
  patches: MessageRow[],
  options: MboxOptions,
): AsyncGenerator<MboxWarning> {
  const series = await readSeries(db, row);
  if (series.missingCount > 0)
    yield { message: `the series is incomplete: it lacks ${describeMissing(series)}` };
  yield* series.dependencyProblems;
  for (const { key, newerRevision } of series.dependencies.filter(({ landed }) => !landed)) {
    if (!options.dependencies)
      yield { message: `the series needs <${key}>, which is left out`, unless: 'dependencies' };
    if (newerRevision) yield { message: `the dependency <${key}> has a newer revision, <${newerRevision}>` };
  }
  const respaced = await filterRespaced(
    db,
    patches.map(({ id }) => id),
  );
  for (const { message_id, damaged, id, received } of patches) {
    if (damaged || respaced.has(id)) yield { message: `<${message_id}> is damaged and may not apply` };
    // A wrong charset does no harm here, since the mbox has the mail's own bytes.
    for (const { code, message } of toRecord(await readAnalysis(db, id), received).warnings)
      if (code !== 'charset') yield { message: `<${message_id}>: ${message}` };
  }
  for (const { code, message } of series.warnings)
    yield code === 'review-by-other' && !options.allTags
      ? { message: `${message}; it is left out`, unless: 'allTags' }
      : { message };
}
