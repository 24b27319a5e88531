import { isIP } from 'node:net';
import { SettingError } from './error.ts';
import { splitItems, variableReader, wholeNumber } from './values.ts';

function dnsServer(typed: string): string {
  if (['system', 'off'].includes(typed) || isIP(typed)) return typed;
  const [, v6, v4, port = ''] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(typed) ?? [];
  if (!isIP(v6 ?? v4 ?? ''))
    throw new SettingError(
      'PATCHTRAIL_DNS',
      `expected off, or an IP address with an optional port such as 127.0.0.1:5353, got "${typed}"`,
    );
  wholeNumber('PATCHTRAIL_DNS', port, 1, 65_535, 'a port');
  return typed;
}

export function readVerifierSettings(env: Record<string, string | undefined>) {
  const read = variableReader(env);
  return {
    dns: dnsServer(read('PATCHTRAIL_DNS')?.toLowerCase() ?? 'system'),
    trustedMailServers: splitItems(read('PATCHTRAIL_TRUSTED_MAIL_SERVERS')?.toLowerCase()),
  };
}
