import Sequencer from '@jest/test-sequencer';

/** Starts the end-to-end tests first, since they wait the longest. On a new machine, jest would go by file size. */
export default class extends (Sequencer.default ?? Sequencer) {
  sort(tests) {
    const isEndToEnd = ({ path }) => Number(path.includes('/e2e/'));
    return super.sort(tests).sort((a, b) => isEndToEnd(b) - isEndToEnd(a));
  }
}
