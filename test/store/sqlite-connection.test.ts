import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '../../src/store/dialect/sqlite-connection.ts';

const folder = mkdtempSync(join(tmpdir(), 'patchtrail-'));
afterAll(() => rmSync(folder, { recursive: true }));
const open = (name, readonly = false) => connect(join(folder, name), { readonly, timeout: 0 });
const withCode = (code) => expect.objectContaining({ code: expect.stringMatching(`^${code}`) });

function create(name) {
  const connection = open(name);
  connection.exec("pragma journal_mode = wal; create table t (a); insert into t values (x'0001')");
  return connection;
}

describe.each(['run', 'all'])('an error from %s has its SQLite code', (method) => {
  const insert = (connection) => () =>
    connection.prepare('insert into t values (zeroblob(100000)) returning 1')[method]([]);

  test('when another connection writes', () => {
    const first = create(`busy-${method}`);
    first.exec('begin immediate');
    const second = open(`busy-${method}`);
    expect(insert(second)).toThrow(withCode('SQLITE_BUSY'));
    first.close();
    expect(insert(second)).not.toThrow();
  });

  test('when the file cannot grow', () => {
    const connection = create(`full-${method}`);
    connection.exec('pragma max_page_count = 2');
    expect(insert(connection)).toThrow(withCode('SQLITE_FULL'));
  });

  test('when the connection is read-only', () => {
    create(`readonly-${method}`).close();
    expect(insert(open(`readonly-${method}`, true))).toThrow(withCode('SQLITE_READONLY'));
  });

  test('when a page is damaged', () => {
    create(`whole-${method}`).close();
    writeFileSync(
      join(folder, `damaged-${method}`),
      readFileSync(join(folder, `whole-${method}`)).fill(0, 4096),
    );
    expect(insert(open(`damaged-${method}`))).toThrow(withCode('SQLITE_CORRUPT'));
  });
});

test('a blob is read as a Buffer, and text is not cut off at a NUL', () => {
  const [row] = create('values').prepare('select a, ? as text from t').all(['one\0two']);
  expect(row.a.toString('hex')).toBe('0001');
  expect(row.text).toMatch(/^one.two$/);
});

test('a prepared statement sees a column that is added later', () => {
  const connection = create('altered');
  const select = connection.prepare('select * from t');
  connection.exec('alter table t add column b default 7');
  expect(select.all([])[0].b).toBe(7);
});
