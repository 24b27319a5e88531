export default () => globalThis.postgres?.close();
