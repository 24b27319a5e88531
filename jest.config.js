import unit from './jest.unit.config.js';
import { BUNDLES, LIBRARIES } from './test/support/bundle.js';

// Starting a process copies the page tables of the worker, which huge pages make several times smaller.
process.env.GLIBC_TUNABLES ??= 'glibc.malloc.hugetlb=1';

const { testEnvironment, extensionsToTreatAsEsm, transform } = unit;
const common = {
  roots: ['<rootDir>/test'],
  testEnvironment,
  extensionsToTreatAsEsm,
  transform,
  moduleNameMapper: { [`^(${LIBRARIES.join('|')})$`]: `<rootDir>/${BUNDLES}/libraries/$1.js` },
};

/** The suites of the store and of search, which run a second time on PostgreSQL. */
const ON_BOTH = [
  'archive/{authenticity,borrowed-names,bundles,undo,checks,commands,events,moderation,operations,queue,reports,search,triage,delegates,discussions,withdrawals,deferred,restore,skipped-mail,review-activity}',
  'git/{applying,corrections,foreign,landing,projects,queue,why,reviewers}',
  'http/{api,cloning,contributors,forgotten,list-profile,text,lore,old-links,paging,patchwork}',
  'notifications/thanks',
  'patchwork/{events,requests}',
  'store/*',
  'webhooks/*',
];
/** These send hardly any SQL that the suites above do not, so only the slow tests run them on PostgreSQL too. */
const ON_BOTH_IN_SLOW_TESTS = [
  'archive/{order,order-copies,patchwork-migration,strangers,tracking}',
  'git/{refs,sync}',
  'http/{patchwork-ids,review,series-remarks,sessions}',
  'patchwork/bundles',
];
const onPostgres = [...ON_BOTH, ...(process.env.PATCHTRAIL_SLOW_TESTS ? ON_BOTH_IN_SLOW_TESTS : [])];

export default {
  ...common,
  projects: [
    { ...common, displayName: 'sqlite', testMatch: ['**/*.test.ts'] },
    {
      ...common,
      displayName: 'postgres',
      testMatch: onPostgres.map((files) => `**/${files}.test.ts`),
      globals: { DATABASE: 'postgres' },
    },
  ],
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Generous, because tests wait for real servers on machines of any speed.
  testTimeout: 120_000,
  // More than a small machine's cores, since the tests of retries and outages mostly wait.
  maxWorkers: 3,
  // Each file leaves its modules behind in the worker, which slows the files after it.
  workerIdleMemoryLimit: '150MB',
};
