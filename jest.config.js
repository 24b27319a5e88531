const common = {
  roots: ['<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  transform: {
    '\\.tsx?$': [
      '@swc/jest',
      { jsc: { target: 'es2022', transform: { react: { runtime: 'automatic', importSource: 'preact' } } } },
    ],
  },
};

/** The suites of the store and of search, which run a second time on PostgreSQL. */
const ON_BOTH = [
  'archive/{events,operations,order,order-copies,search,tracking}',
  'git/{landing,sync}',
  'http/api',
  'store/*',
  'webhooks/*',
];

export default {
  ...common,
  projects: [
    { ...common, displayName: 'sqlite', testMatch: ['**/*.test.ts'] },
    {
      ...common,
      displayName: 'postgres',
      testMatch: ON_BOTH.map((files) => `**/${files}.test.ts`),
      globals: { DATABASE: 'postgres' },
    },
  ],
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  // Generous, because tests wait for real servers on machines of any speed.
  testTimeout: 120_000,
  // One more than a small machine's cores, since the tests of retries mostly wait.
  maxWorkers: 3,
};
