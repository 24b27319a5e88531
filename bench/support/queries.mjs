import { secondsOf } from './measure.mjs';

/** Rare and common words, phrases, fields and ranges, in the syntax that both servers read. */
export const QUERIES = [
  'the',
  'patch',
  'mlx5',
  'kfree',
  'deadlock',
  'syzkaller',
  'ib_umem_get',
  'rdma_restrack*',
  '"use after free"',
  '"memory leak"',
  'leak AND NOT s:rxe',
  'odp OR hmm',
  's:siw',
  's:"for-next"',
  'f:jason',
  'f:bvanassche@acm.org',
  't:netdev',
  'c:netdev',
  'tc:linux-kernel',
  'a:leon',
  'm:ziepe.ca',
  'l:linux-rdma.vger.kernel.org',
  'b:refcount',
  'nq:refcount',
  'q:refcount',
  'bs:hfi1',
  'n:config',
  'dfn:drivers/infiniband/core/verbs.c',
  'dfa:kzalloc',
  'dfb:xa_erase',
  'dfhh:mlx5_ib_create_qp',
  'dfctx:spin_lock_irqsave',
  'd:20190701..20190731',
  'dt:20191001120000..20191002120000',
  's:fix d:20190901..',
  '(s:srp OR s:srpt) AND f:bart',
];

/** Plain words that much of the mail has. */
export const COMMON_QUERIES = [
  'the',
  'patch',
  'fix',
  'mlx5',
  'fix error code',
  'rdma core device',
  'add support test',
  'kernel driver patch fix add remove use',
];

/** Plain words for the ranked search. */
export const WORD_QUERIES = [
  ...COMMON_QUERIES,
  'kfree',
  'deadlock',
  'syzkaller',
  'ib_umem_get',
  'memory leak',
  'use after free',
  'remove unused variable',
  'null pointer dereference',
  'mlx5 flow steering',
  'rxe memory windows',
  'build warning clang',
  'on demand paging prefetch',
  'completion queue polling latency',
  'race between destroy and event handler',
  'why does the connection time out under load',
  'siw_qp_llp_close lock',
];

/** Milliseconds to the last byte. public-inbox answers 404 when nothing matches. */
export async function timePage(url) {
  const seconds = await secondsOf(async () => {
    const response = await fetch(url);
    await response.arrayBuffer();
    if (!response.ok && response.status !== 404) throw new Error(`${url} answered ${response.status}`);
  });
  return 1000 * seconds;
}
