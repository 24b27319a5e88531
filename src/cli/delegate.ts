import { BadInput } from '../archive/errors.ts';
import { runTriage, type TriageOptions } from './triage.ts';

export default async function delegate(
  messageId: string | undefined,
  typedName: string | undefined,
  options: TriageOptions & { to?: string },
): Promise<void> {
  if (typedName && options.to) throw new BadInput('expected the user once, got both an argument and --to');
  const name = (typedName ?? options.to)?.trim();
  if (name === undefined) throw new BadInput('expected a Message-ID and a user, or --query with --to');
  const choice = name === 'auto' ? { auto: true as const } : name === 'none' ? null : name;
  return runTriage(messageId, { delegate: choice }, options);
}
