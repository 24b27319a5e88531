import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { parseMailmap } from '../mail/mailmap.ts';
import { SettingError } from './error.ts';
import { readableFile } from './values.ts';

const SETTING = 'PATCHTRAIL_MAILMAP';

/** Reads the pairs of addresses that the operator says are one person's. Returns undefined if no file is set. */
export function readMailmap(env: Record<string, string | undefined>): [string, string][] | undefined {
  const path = env[SETTING]?.trim();
  if (!path) return undefined;
  const text = legacyHookDecode(readFileSync(readableFile(SETTING, path)), 'utf-8');
  // git would pass over such a line, and the addresses would silently stay apart.
  const wrong = text.split(/\r\n?|\n/).findIndex((line) => /@/.test(line.replace(/<[^<>]*>|#.*/g, '')));
  if (wrong >= 0) {
    throw new SettingError(
      `${SETTING} (${path}, line ${wrong + 1})`,
      'expected each address in angle brackets, as in "Ada <ada@example.org> <old@example.org>"',
    );
  }
  return parseMailmap(text);
}
