// The lint rule that keeps imports running in one direction. docs/architecture.md says what each folder is for.
import { dirname, relative, resolve, sep } from 'node:path';

/** What each part of src may import. Of a name after `type:`, it may import only types. */
const MAY_IMPORT = {
  mail: '',
  patch: 'mail',
  assemble: 'mail patch',
  query: '',
  git: 'mail patch',
  sources: 'mail git queue',
  store: 'query type:mail type:patch type:assemble type:git',
  queue: 'store',
  webhooks: 'query store queue',
  archive: 'mail patch assemble query git sources store queue webhooks',
  settings: 'mail type:sources type:store type:webhooks',
  terminal: 'archive settings',
  http: 'mail patch query archive type:store type:webhooks type:queue type:settings',
  library: 'mail patch assemble sources type:archive type:http',
  'plugin.ts': 'type:store type:archive',
  patchwork: 'mail patch query sources store archive settings terminal http plugin.ts',
  mcp: 'mail patch query store archive settings terminal http plugin.ts',
  'plugins.ts': 'store plugin.ts patchwork mcp',
  workers:
    'mail patch assemble query git sources store webhooks archive queue settings terminal http library plugins.ts',
  cli: 'mail patch query git sources store webhooks archive settings terminal library plugins.ts workers',
};

/** Each part of src/archive may import those before it. */
// prettier-ignore
const ARCHIVE = [
  'errors.ts', 'phrases', 'parse', 'people', 'settle', 'references', 'read', 'old-links', 'reviewers', 'search', 'events', 'scheduling',
  'transaction.ts', 'access', 'authenticity', 'landing', 'index', 'bases', 'epochs', 'repositories', 'repair', 'why', 'withdrawals', 'ingest', 'follows',
  'tracking', 'moderation', 'bundles', 'notifications', 'admin',
];

const PURE = ['mail', 'patch', 'assemble', 'query'];
const IMPURE_MODULE = /^(node:)?(fs|net|tls|https?|child_process|timers)(\/|$)/;

function partsOf(path) {
  const names = relative(resolve(import.meta.dirname, '..'), path).split(sep);
  return names[0] === 'src' ? names.slice(1) : names;
}

function faultOf(file, source, isType) {
  const [from, inner] = partsOf(file);
  if (!source.startsWith('.'))
    return PURE.includes(from) && IMPURE_MODULE.test(source) && `${from} touches no file, socket or clock`;
  const [to, target] = partsOf(resolve(dirname(file), source));
  if (from !== to) {
    const allowed = MAY_IMPORT[from]?.split(' ');
    if (!allowed) return `${from} has no place among the layers`;
    const isAllowed = allowed.includes(to) || (isType && allowed.includes(`type:${to}`));
    return !isAllowed && `${from} may not import ${to}`;
  }
  if (from !== 'archive') return false;
  const unplaced = [inner, target].find((name) => !ARCHIVE.includes(name));
  if (unplaced) return `archive/${unplaced} has no place among the layers`;
  return (
    ARCHIVE.indexOf(target) > ARCHIVE.indexOf(inner) && `archive/${inner} may not import archive/${target}`
  );
}

function create(context) {
  function check(node) {
    const source = node.source?.value;
    const isType = node.type === 'TSImportType' || (node.importKind ?? node.exportKind) === 'type';
    const fault = typeof source === 'string' && faultOf(context.filename, source, isType);
    if (fault) context.report({ node, message: `${fault}; see scripts/layers.mjs` });
  }
  return {
    ImportDeclaration: check,
    ImportExpression: check,
    TSImportType: check,
    ExportAllDeclaration: check,
    ExportNamedDeclaration: check,
  };
}

export default { meta: { name: 'layers' }, rules: { imports: { create } } };
