const OPENING = Buffer.from('-----BEGIN PGP SIGNED MESSAGE-----\n');
/** Only blank lines may come before the opening line, so the rest of a body is not searched. */
const MAX_OPENING_BYTES = 256;
const SIGNATURE = '\n-----BEGIN PGP SIGNATURE-----';

/**
 * Removes an inline PGP signature without verifying it. Signing puts "- " before each line that starts
 * with a dash (RFC 4880, 7.1), and so before every removed line of a diff.
 */
export function withoutClearSignature(bytes: Buffer): Buffer {
  const opening = bytes.subarray(0, MAX_OPENING_BYTES).indexOf(OPENING);
  if (opening < 0) return bytes;
  const text = bytes.toString('latin1');
  const headerEnd = text.indexOf('\n\n', opening);
  if (text.slice(0, opening).trim() !== '' || headerEnd < 0) return bytes;
  const signature = text.indexOf(SIGNATURE, headerEnd);
  const signed = text.slice(headerEnd + 2, signature < 0 ? undefined : signature + 1);
  const afterSignature = signature < 0 ? '' : (text.split('\n-----END PGP SIGNATURE-----\n')[1] ?? '');
  return Buffer.from(signed.replace(/(?<=^|\n)- /g, '') + afterSignature, 'latin1');
}
