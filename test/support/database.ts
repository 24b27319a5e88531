import { join } from 'node:path';
import { newSchema } from './postgres.ts';

/** The settings of an empty archive, in the database that this run of the test is for. */
export async function newArchiveSettings(folder, database = (globalThis as any).DATABASE) {
  return {
    ...(folder && { PATCHTRAIL_DATA: join(folder, 'data') }),
    ...(database === 'postgres' && { DATABASE_URL: await newSchema(process.env.TEST_POSTGRES_URL) }),
  };
}
