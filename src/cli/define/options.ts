import { Option } from 'commander';
import { listName, wholeNumber } from '../../settings/values.ts';

/** Loads a command's code only when it runs, so that no command pays for another's libraries. */
export function lazyAction<
  Module extends Record<Name, (...args: never[]) => Promise<void>>,
  Name extends string = 'default',
>(load: () => Promise<Module>, name = 'default' as Name) {
  return async (...args: unknown[]) => (await load())[name](...(args as never[]));
}

export const listOption = () =>
  new Option('--list <name>', 'the list').argParser((typed) => listName('--list', typed));
export const jsonOption = () => new Option('--json', 'print JSON');
export const integerParser =
  (what: string, min: number, max = Number.MAX_SAFE_INTEGER) =>
  (typed: string) =>
    wholeNumber(what, typed, min, max);
