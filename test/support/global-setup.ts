import { bundleCommand, bundleLibraries } from './bundle.js';
import installPrograms from './install-programs.js';
import { startPostgres } from './postgres.ts';

export default async function setUp() {
  installPrograms();
  const [postgres] = await Promise.all([startPostgres(), bundleCommand(), bundleLibraries()]);
  process.env.TEST_POSTGRES_URL = postgres.url;
  Object.assign(globalThis, { postgres });
}
