import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { isIP } from 'node:net';
import { SettingError } from './error.ts';

/** These are the first segments of other routes. */
const RESERVED_LIST_NAMES = new Set(['all', 'api', 'healthz', 'readyz', 'metrics', 'static']);

export function listName(setting: string, typed: string): string {
  const name = typed.trim().toLowerCase();
  if (!/^[a-z0-9][a-z0-9._+-]{0,99}$/.test(name)) {
    throw new SettingError(
      setting,
      `"${typed}" is no list name; use letters, digits, dots and dashes, as in linux-rdma`,
    );
  }
  if (RESERVED_LIST_NAMES.has(name))
    throw new SettingError(setting, `"${name}" is taken by a route; choose another name`);
  return name;
}

export function wholeNumber(setting: string, typed: string, min: number, max: number): number {
  const number = /^\d+$/.test(typed) ? Number(typed) : Number.NaN;
  if (!(number >= min && number <= max))
    throw new SettingError(setting, `"${typed}" is no whole number from ${min} to ${max}`);
  return number;
}

export function oneOf<T extends string>(setting: string, typed: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === typed.toLowerCase());
  if (choice === undefined) throw new SettingError(setting, `"${typed}" is none of ${choices.join(', ')}`);
  return choice;
}

export function yesOrNo(setting: string, typed = 'no'): boolean {
  return ['1', 'true', 'yes', 'on'].includes(
    oneOf(setting, typed, ['true', 'false', '1', '0', 'yes', 'no', 'on', 'off']),
  );
}

/** The message never repeats the value, since a URL may hold a password. */
export function url(setting: string, typed: string, schemes: string[], example: string): URL {
  const parsed = URL.parse(typed);
  if (!parsed?.hostname || !schemes.includes(parsed.protocol.slice(0, -1))) {
    throw new SettingError(setting, `this is no ${schemes.join(' or ')} URL; write it as ${example}`);
  }
  return parsed;
}

export function readableFile(setting: string, path: string): string {
  try {
    accessSync(path, constants.R_OK);
  } catch {
    throw new SettingError(setting, `cannot read the file ${path}`);
  }
  // Docker mounts a folder in place of a file that does not exist.
  if (statSync(path).isDirectory()) throw new SettingError(setting, `${path} is a folder, not a file`);
  return path;
}

export function certificateFile(setting: string, path: string): string {
  if (!readFileSync(readableFile(setting, path)).includes('CERTIFICATE-----'))
    throw new SettingError(setting, `${path} holds no certificate in PEM form`);
  return path;
}

export function emailAddress(setting: string, typed: string): string {
  if (!/^[^\s@<>]+@[^\s@<>]+$/.test(typed)) throw new SettingError(setting, `"${typed}" is no mail address`);
  return typed;
}

/** Pages link from the root, so the archive needs a host of its own. */
export function origin(setting: string, typed: string): string {
  const parsed = url(setting, typed, ['https', 'http'], 'https://patches.example.org');
  if (parsed.href !== `${parsed.origin}/`)
    throw new SettingError(setting, 'give only the scheme, host and port');
  return parsed.origin;
}

export function redisAddress(setting: string, typed: string): string {
  const parsed = url(setting, typed, ['redis', 'rediss'], 'redis://127.0.0.1:6379');
  if (!/^\/?\d*$/.test(parsed.pathname))
    throw new SettingError(setting, 'its path must be the number of a database, as in /0');
  return parsed.href;
}

/** It may have no host, which then comes from PGHOST or its `host` parameter. */
export function postgresAddress(setting: string, typed: string): string {
  if (!/^postgres(?:ql)?:\/\//.test(typed) || !URL.canParse(typed))
    throw new SettingError(
      setting,
      'this is no PostgreSQL URL; write it as postgres://user:password@host/database, with any / # ? of the password percent-encoded',
    );
  return typed;
}

export function networkAddress(setting: string, typed: string): string {
  const [, address = '', bits = '1'] = /^([^/]+)(?:\/(\d+))?$/.exec(typed) ?? [];
  const version = isIP(address);
  if (!version || Number(bits) < 1 || Number(bits) > (version === 4 ? 32 : 128)) {
    throw new SettingError(setting, `"${typed}" is no IP address or range, such as 127.0.0.1 or 10.0.0.0/8`);
  }
  return typed;
}

/** A list as people type one, with commas or spaces. */
export function someOf<T extends string>(setting: string, typed: string, choices: readonly T[]): T[] {
  const items = typed.split(/[\s,]+/).filter(Boolean);
  return [...new Set((items.length > 0 ? items : ['']).map((item) => oneOf(setting, item, choices)))];
}
