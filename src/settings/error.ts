/** A setting or argument that is wrong. It ends the program with status 2. */
export class SettingError extends Error {
  constructor(setting: string, problem: string) {
    super(`${setting}: ${problem}`);
  }
}
