import type { MigrationStep } from '../step.ts';
import { addAssemblyTables } from './assembly.ts';
import { addLandingTables } from './landing.ts';
import { addQueueTables } from './queue.ts';
import { addServiceColumns } from './services.ts';
import { addTriageTables } from './triage.ts';

const STEPS = [addAssemblyTables, addServiceColumns, addLandingTables, addQueueTables, addTriageTables];

export const upgradeToFormat2: MigrationStep = async (db, store) => {
  for (const step of STEPS) await step(db, store);
};
