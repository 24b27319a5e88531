const OPENING = '-----BEGIN PGP SIGNED MESSAGE-----\n';
const SIGNATURE = '\n-----BEGIN PGP SIGNATURE-----';

/**
 * Takes off an inline PGP signature, unverified. Signing puts "- " before each line that starts with
 * a dash (RFC 4880, 7.1), and so before every removed line of a diff.
 */
export function withoutClearSignature(bytes: Buffer): Buffer {
  const opening = bytes.subarray(0, 256).indexOf(OPENING);
  if (opening < 0) return bytes;
  const text = bytes.toString('latin1');
  const headerEnd = text.indexOf('\n\n', opening);
  if (text.slice(0, opening).trim() !== '' || headerEnd < 0) return bytes;
  const signature = text.indexOf(SIGNATURE, headerEnd);
  const signed = text.slice(headerEnd + 2, signature < 0 ? undefined : signature + 1);
  const afterSignature = signature < 0 ? '' : (text.split('\n-----END PGP SIGNATURE-----\n')[1] ?? '');
  return Buffer.from(signed.replace(/(?<=^|\n)- /g, '') + afterSignature, 'latin1');
}
