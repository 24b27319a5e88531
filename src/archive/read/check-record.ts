import type { CheckState } from '../../query/tree.ts';
import type { AnnotationEntry } from '../../store/tracking/annotations.ts';
import { toIso } from '../phrases/time.ts';

export interface CheckRecord {
  context: string;
  state: CheckState;
  url: string | null;
  description: string | null;
  by: string;
  date: string;
}

const WORST_FIRST: CheckState[] = ['fail', 'warning', 'pending', 'success'];

export function toCheckRecord({
  context,
  state,
  url,
  description,
  actor,
  created,
}: AnnotationEntry<'checks'>): CheckRecord {
  return { context, state, url, description, by: actor, date: toIso(created) };
}

export function worstFirst<Check extends { state: CheckState }>(checks: Check[]): Check[] {
  return checks.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
}

export function worstState(checks: { state: CheckState }[]): CheckState | undefined {
  return WORST_FIRST.find((worst) => checks.some(({ state }) => state === worst));
}
