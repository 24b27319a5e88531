// Gives `sslmode` the meaning that it has in psql. The driver can do so for one attempt, but makes no second one.

/** The driver reads the other PG* variables itself. */
const VARIABLES = {
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
};
const NO_TLS_ON_SERVER = 'The server does not support SSL connections';

/** Returns the URLs to try for a connection, in order. */
export function connectionAttempts(url: string, env: Record<string, string | undefined>): string[] {
  const { hostname, search, searchParams } = new URL(url);
  const tls = Object.fromEntries(
    Object.entries(VARIABLES).map(([name, variable]) => [
      name,
      searchParams.get(name) ?? env[variable] ?? '',
    ]),
  );
  // Of two parameters with one name, the driver takes the last.
  const attempt = (sslmode: string, more = {}) =>
    `${url.replace(/\?$/, '')}${search ? '&' : '?'}${new URLSearchParams({ ...tls, sslmode, uselibpqcompat: 'true', ...more }).toString()}`;
  const plain = attempt('disable', { sslrootcert: '', sslcert: '', sslkey: '' });

  const host = searchParams.get('host') || hostname || env.PGHOST || '';
  if (/^(?:\/|%2f)/i.test(host)) return [plain];
  // These forms are the driver's own.
  if (tls.sslmode === 'no-verify' || (!tls.sslmode && searchParams.has('ssl'))) return [url];
  if (tls.sslrootcert === 'system') return [attempt('verify-full', { sslrootcert: '' })];
  switch (tls.sslmode) {
    case '':
      // A URL that names a certificate must not end up in clear text.
      return /[?&]ssl(?:rootcert|cert|key|negotiation)=/.test(search) ? [url] : [attempt('require'), plain];
    case 'allow':
      return [plain, attempt('require')];
    case 'prefer':
      return [attempt('require'), plain];
    case 'disable':
      return [plain];
    case 'verify-ca':
      // A public CA signs for anyone, so its word counts only together with the host name.
      return [attempt(tls.sslrootcert ? 'verify-ca' : 'verify-full')];
    default:
      return [attempt(tls.sslmode ?? '')];
  }
}

export function lacksTls(error: unknown): boolean {
  return error instanceof Error && error.message === NO_TLS_ON_SERVER;
}

/** Tells whether a server that failed one attempt may take the other: it lacks TLS, the handshake failed, or pg_hba.conf refused. */
export function isWorthOtherAttempt(error: unknown): boolean {
  const code = typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
  return lacksTls(error) || /^(?:ERR_SSL_\w+|EPROTO|28000)$/.test(code);
}
