const UNTRUSTED =
  /^(?:DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(?:GET_ISSUER|VERIFY_LEAF))/;

/** Says why a mailbox failed and, where a setting is the likely cause, which. */
export function describeImapError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // imapflow says only "Command failed", and keeps the server's own words in a property.
  const said = 'responseText' in error && typeof error.responseText === 'string' ? error.responseText : '';
  const code = 'code' in error && typeof error.code === 'string' ? error.code : '';
  if (said) return `the server said: ${said}`;
  if ('reason' in error && code === 'NoConnection' && typeof error.reason === 'string')
    return `the server closed the connection: ${error.reason}`;
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER' || code === 'ERR_SSL_PACKET_LENGTH_TOO_LONG')
    return 'this port does not start with TLS; check the port, or write imap:// for STARTTLS';
  if (UNTRUSTED.test(code))
    return `${error.message}; to trust the server, give its CA's certificate in IMAP_CA_FILE or ca_file`;
  if (error.message === 'Unsupported authentication mechanism')
    return 'the server offers no way to log in with this kind of secret; a token needs OAUTHBEARER or XOAUTH2';
  return error.message || code;
}

export class FetchFailed extends Error {
  constructor(
    firstUid: number,
    readonly lastUid: number,
    cause: unknown,
  ) {
    const range = firstUid === lastUid ? `UID ${lastUid}` : `UIDs ${firstUid} to ${lastUid}`;
    super(`cannot fetch ${range}: ${describeImapError(cause)}`, { cause });
  }
}
