import { Option } from 'commander';
import { listName, wholeNumber } from '../settings/values.ts';

/** Loads a command's code only when it runs, so that no command waits for another's libraries to load. */
export function lazyAction<
  Module extends Record<Name, (...args: never[]) => Promise<void>>,
  Name extends string = 'default',
>(load: () => Promise<Module>, name = 'default' as Name) {
  return async (...args: unknown[]) => (await load())[name](...(args as never[]));
}

export const listOption = () =>
  new Option('--list <name>', 'the name of the mailing list').argParser((typed) => listName('--list', typed));
export const jsonOption = () => new Option('--json', 'print JSON');
export const byOption = () =>
  new Option('--by <name>', 'the name that the history shows').env('USER').default('operator');
export const noteOption = () => new Option('--note <text>', 'the reason, which the history shows');
export const checkAllOption = () =>
  new Option('--check-all', 'check every open series for conflicts, however long that takes');
export const integerParser =
  (label: string, min: number, max = Number.MAX_SAFE_INTEGER) =>
  (typed: string) =>
    wholeNumber(label, typed, min, max);
