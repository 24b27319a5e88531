import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { asError } from 'catch-unknown';
import { parse, TomlError } from 'smol-toml';
import Type from 'typebox';
import Value from 'typebox/value';
import { defineList, type ListIdentity } from '../mail/list-identity.ts';
import { SettingError } from './error.ts';
import { MAX_POLL_SECONDS, MIN_POLL_SECONDS, toMailbox, type FollowedMailbox } from './mailbox.ts';
import { emailAddress, listName, readableFile } from './values.ts';

const NO_OTHER_KEYS = { additionalProperties: false };
const optionalString = Type.Optional(Type.String());
const optionalStrings = Type.Optional(Type.Array(Type.String()));
const ConfigFile = Type.Object(
  {
    lists: Type.Optional(
      Type.Array(
        Type.Object({ name: Type.String(), ids: optionalStrings, addresses: optionalStrings }, NO_OTHER_KEYS),
      ),
    ),
    mailboxes: Type.Optional(
      Type.Array(
        Type.Object(
          {
            url: Type.String(),
            password: optionalString,
            password_file: optionalString,
            token_file: optionalString,
            ca_file: optionalString,
            allow_plaintext: Type.Optional(Type.Boolean()),
            poll_seconds: Type.Optional(
              Type.Number({ minimum: MIN_POLL_SECONDS, maximum: MAX_POLL_SECONDS }),
            ),
            lists: Type.Optional(Type.Array(Type.String(), { minItems: 1 })),
          },
          NO_OTHER_KEYS,
        ),
      ),
    ),
  },
  NO_OTHER_KEYS,
);

/** Text that was pasted from a web page or a word processor has these, and they are hard to see. */
const LOOK_ALIKES: [RegExp, string][] = [
  [/\u00a0/, 'a no-break space; write a plain one'],
  [/[“”„‘’]/, 'a curly quote; write a straight one'],
  [/\r(?!$)/, 'a carriage return; end lines with LF or CRLF'],
];

function hintAt(line = ''): string {
  const found = LOOK_ALIKES.find(([pattern]) => pattern.test(line));
  return found ? `. The line has ${found[1]}` : '';
}

function parseFile(path: string): Type.Static<typeof ConfigFile> {
  let content: unknown;
  let text = '';
  try {
    text = legacyHookDecode(readFileSync(path), 'utf-8');
    content = parse(text);
  } catch (error) {
    // The library's message goes on to quote the line, which may hold a password.
    const reason = asError(error).message.split('\n')[0];
    throw new SettingError(
      `PATCHTRAIL_CONFIG (${path}${error instanceof TomlError ? `, line ${error.line}` : ''})`,
      `${reason}${error instanceof TomlError ? hintAt(text.split('\n')[error.line - 1]) : ''}`,
    );
  }
  if (Value.Check(ConfigFile, content)) return content;
  const [problem] = Value.Errors(ConfigFile, content);
  const key = problem?.instancePath
    .slice(1)
    .replace(/\/(\d+)/g, '[$1]')
    .replaceAll('/', '.');
  const isUnknown = problem?.schemaPath.endsWith('additionalProperties');
  throw new SettingError(
    `${key || 'the top level'} in ${path}`,
    isUnknown ? 'there is no such setting' : (problem?.message ?? 'the value is invalid'),
  );
}

export function readConfigFile(
  path: string,
  defaultList: ListIdentity,
): { lists: ListIdentity[]; mailboxes: FollowedMailbox[] } {
  const config = parseFile(readableFile('PATCHTRAIL_CONFIG', path));
  if (!config.lists && !config.mailboxes)
    throw new SettingError('PATCHTRAIL_CONFIG', `${path} has no [[lists]] or [[mailboxes]] entry`);
  const lists = (config.lists ?? []).map(({ name, ids = [], addresses = [] }, at) =>
    defineList(
      listName(`lists[${at}].name in ${path}`, name),
      ids,
      addresses.map((address) => emailAddress(`lists[${at}].addresses in ${path}`, address.trim())),
    ),
  );
  for (const [at, { name }] of lists.entries()) {
    if (lists.findIndex((other) => other.name === name) < at)
      throw new SettingError(`lists[${at}].name in ${path}`, `"${name}" is defined twice`);
  }
  const relativeToConfig = (file: string | undefined) => file && resolve(dirname(path), file);

  const mailboxes = (config.mailboxes ?? []).map((fields, at) => {
    const settingName = (field: string) => `mailboxes[${at}].${field} in ${path}`;
    const files = {
      password_file: relativeToConfig(fields.password_file),
      token_file: relativeToConfig(fields.token_file),
      ca_file: relativeToConfig(fields.ca_file),
    };
    const chosen = fields.lists?.map((typed) => {
      const name = listName(settingName('lists'), typed);
      const defined = lists.find((list) => list.name === name);
      if (!defined && lists.length > 0)
        throw new SettingError(settingName('lists'), `no [[lists]] entry has the name "${name}"`);
      return defined ?? defineList(name);
    });
    return {
      ...toMailbox({ ...fields, ...files }, settingName),
      lists: chosen ?? (lists.length > 0 ? lists : [defaultList]),
    };
  });
  return { lists, mailboxes };
}
