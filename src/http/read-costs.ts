// Which reads are costly, and so wait in a lane of their own and are paid from a budget.
import type { BudgetName } from './budgets.ts';

interface Read {
  name: string;
  options: object;
  gitWork?: string;
}

/** These take as long as a search can, even for ordinary mail. */
const COSTLY_READS: Partial<Record<string, BudgetName>> = {
  events: 'polling',
  servedRefs: 'polling',
  findAll: 'searchMboxes',
  matchesPortion: 'searchMboxes',
  listPortion: 'listMboxes',
  compare: 'analyses',
  file: 'analyses',
  filePage: 'analyses',
  repair: 'analyses',
  repairPage: 'analyses',
  seriesRepair: 'analyses',
  why: 'analyses',
  whyPage: 'analyses',
  similar: 'analyses',
  similarPage: 'analyses',
};

export function addCostlyReads(names: string[]): void {
  for (const name of names) COSTLY_READS[name] = 'analyses';
}

/** The budget of a read whose cost the client chooses. One that only shows a mail or a list has none. */
export function budgetOf({ name, options }: Read): BudgetName | undefined {
  if (COSTLY_READS[name]) return COSTLY_READS[name];
  if ('q' in options) return name === 'feed' && !options.q ? 'polling' : 'searches';
  const { from, widened } = options as { from?: unknown; widened?: unknown };
  return from || widened ? 'analyses' : undefined;
}

export function laneOf(request: Read): 'searches' | 'pages' {
  return request.gitWork === 'do' || budgetOf(request) ? 'searches' : 'pages';
}
