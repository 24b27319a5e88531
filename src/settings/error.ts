/** A setting or an argument is invalid. The program then exits with status 2. */
export class SettingError extends Error {
  constructor(setting: string, problem: string) {
    super(`${setting}: ${problem}`);
  }
}
