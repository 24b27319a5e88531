import { sql } from 'kysely';
import { sqlStep, type MigrationStep } from '../step.ts';
import { noteOverriddenStates, numberActions } from './annotations-of-format-1.ts';
import { addAuthenticity } from './authenticity.ts';
import { summariseFromFacts } from './summaries-of-format-1.ts';
import { JSON_OF_FORMAT_1 } from './json-of-format-1.ts';
import { addTies } from './reviews.ts';
import { storeSeriesStates } from './series-states.ts';
import { addSkippedMail } from './skipped-mail.ts';
import { addWithdrawals } from './withdrawals.ts';
import { useCommonNames } from './names.ts';
import { addReports } from './reports.ts';
import { addLists } from './lists.ts';
import { addLeases } from './leases.ts';
import { mergeSources } from './sources.ts';
import { addDiscussions } from './discussions.ts';
import { addProjects } from './projects.ts';
import { addMaintainers } from './maintainers.ts';
import { addModeration } from './moderation.ts';
import { addRepositoryKeys } from './repository-keys.ts';
import { addOldLinks } from './old-links.ts';
import { addSeriesRefs } from './series-refs.ts';

const STEPS = [
  ...JSON_OF_FORMAT_1,
  numberActions,
  noteOverriddenStates,
  storeSeriesStates,
  summariseFromFacts,
  addWithdrawals,
  addSkippedMail,
  addTies,
  useCommonNames,
  sqlStep(({ int, text, keyOnlyTable }) => [
    sql`create table unsettled (id ${int} not null, mark ${text} not null, primary key (id, mark)) ${keyOnlyTable}`,
  ]),
  addLeases,
  addReports,
  mergeSources,
  addDiscussions,
  addProjects,
  sqlStep(({ text }) => [sql`alter table candidates add column parts ${text}`]),
  addSeriesRefs,
  addMaintainers,
  addRepositoryKeys,
  addOldLinks,
  addLists,
  addModeration,
  addAuthenticity,
];

export const upgradeToFormat3: MigrationStep = async (db, store) => {
  for (const step of STEPS) await step(db, store);
};
