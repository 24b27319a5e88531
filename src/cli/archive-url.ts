import { BadInput } from '../archive/errors.ts';
import { linkOrigin, readSettings } from '../settings/settings.ts';

/** Where a daemon with this command's settings would be reached. */
export async function readArchiveUrl(): Promise<string> {
  return linkOrigin(await readSettings(process.env));
}

/** For a link that ends up in a commit, where a local address would be of no use. */
export async function requirePublicUrl(): Promise<string> {
  const { publicUrl } = await readSettings(process.env);
  if (!publicUrl)
    throw new BadInput('expected PATCHTRAIL_PUBLIC_URL to say where the archive is, but it is not set');
  return publicUrl;
}
