import { sqlStep } from '../step.ts';

export const addServiceColumns = sqlStep(() => []);
