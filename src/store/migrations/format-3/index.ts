import type { MigrationStep } from '../step.ts';
import { JSON_OF_FORMAT_1 } from './json-of-format-1.ts';

const STEPS = [...JSON_OF_FORMAT_1];

export const upgradeToFormat3: MigrationStep = async (db, store) => {
  for (const step of STEPS) await step(db, store);
};
