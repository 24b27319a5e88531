import { sqlStep } from '../step.ts';

export const addAssemblyTables = sqlStep(() => []);
