import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const BUILT_INS =
  'Array, Boolean, JSON, Map, Math, Number, Object, Promise, RegExp, Set, String, Symbol, Uint8Array';

/** Reading a global is slow in jest's sandbox, and reading a constant of the same name is not. */
export default class Environment extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }
}
