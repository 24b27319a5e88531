import { spawnSync } from 'node:child_process';
import { listHeld, withLease } from '../../src/queue/lease.ts';
import { loadLeases, saveLease } from '../../src/store/leases.ts';
import { useArchive } from '../support/archive.ts';

const archive = useArchive();
const holding = (name, work) => withLease(archive.store, { name }, work);

test('a lease has one holder at a time, and is given up even when the work fails', async () => {
  const inner = () => Promise.all(['a', 'b'].map((name) => holding(name, async () => name)));
  expect(await holding('a', inner)).toEqual([undefined, 'b']);
  await expect(holding('a', () => Promise.reject(new Error('broken')))).rejects.toThrow('broken');
  expect(await inner()).toEqual(['a', 'b']);
});

test('a holder that has ended loses its lease at once, if it ran on this machine', async () => {
  const { store } = archive;
  const [own]: any = await holding('a', () => loadLeases(store.read, 0));
  const { pid } = spawnSync(process.execPath, ['-e', '']);
  const expires = Date.now() + 3_600_000;
  await store.write(async (db) => {
    await saveLease(db, { name: 'here', holder: `${own.holder.split(' ')[0]} ${pid} x`, expires });
    await saveLease(db, { name: 'there', holder: `elsewhere ${pid} x`, expires });
  });
  expect([...(await listHeld(store.read))]).toEqual(['there']);
});

test('a holder that was replaced cannot write, and leaves the lease to its successor', async () => {
  const { store } = archive;
  await holding('a', async (lease) => {
    await store.write((db) => saveLease(db, { name: 'a', holder: 'other', expires: Date.now() + 3_600_000 }));
    await expect(store.write(lease.renew)).rejects.toThrow('taken it over');
    expect(lease.signal.aborted).toBe(true);
  });
  expect([...(await listHeld(store.read))]).toEqual(['a']);
});
