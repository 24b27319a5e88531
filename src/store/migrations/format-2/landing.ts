import { sqlStep } from '../step.ts';

export const addLandingTables = sqlStep(() => []);
