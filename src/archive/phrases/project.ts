import { BadInput } from '../errors.ts';

/** Lets the rules decide again, in place of a project's name. */
export const AUTO = 'auto';

export function parseProjectName(typed: string): string {
  const name = typed.trim().toLowerCase();
  if (name === AUTO || !/^[a-z\d][a-z\d._+-]{0,99}$/.test(name))
    throw new BadInput(
      `expected a project's name of letters, digits, dots and dashes, such as rdma-core, got "${typed}"`,
    );
  return name;
}
