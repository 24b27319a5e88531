// The entry point of each parsing thread.
export { extract as default } from '../src/archive/extract.ts';
