import { sum } from 'd3-array';
import { BadInput } from '../archive/errors.ts';
import { importNumbers } from '../archive/follows/numbers.ts';
import { summariseVolumes } from '../store/old-links/pipermail.ts';
import { printItems } from '../terminal/listing.ts';
import { printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export async function importFolder(folder: string, options: { list: string; url?: string }): Promise<void> {
  const url = options.url === undefined ? undefined : URL.parse(options.url);
  if (url === null || url?.hostname === '')
    throw new BadInput(
      `--url: expected a URL such as https://lists.example.org/pipermail/dev/, got "${options.url}"`,
    );
  const volumes: { name: string; listed: number; matched: number }[] = [];
  await withExistingStore(async (store) => {
    for await (const volume of importNumbers(store, folder, { list: options.list, url })) {
      volumes.push(volume);
      if (volume.error === null) continue;
      warn(`${volume.volume} was left out: ${volume.error}`);
      process.exitCode = 1;
    }
  });
  const [matched, listed] = [sum(volumes, (each) => each.matched), sum(volumes, (each) => each.listed)];
  await printLines(`Matched ${matched} of the ${listed} numbers under /pipermail/${volumes[0]?.name}/.`);
}

export async function list(options: { json?: boolean }): Promise<void> {
  const volumes = await withExistingStore((store) => summariseVolumes(store.read));
  await printItems(volumes, options, "No pipermail archive's numbers are known.", (each) => ({
    LIST: each.list,
    HOST: each.host || null,
    NAME: each.name,
    VOLUME: each.volume,
    LISTED: each.listed,
    LINKED: each.linked,
    ERROR: each.error,
  }));
}
