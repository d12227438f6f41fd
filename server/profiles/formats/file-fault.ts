/** Why a file cannot be used, in words for whoever wrote it. */
export class FileFault extends Error {
  override readonly name = 'FileFault';

  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }

  describe(path: string): string {
    return `${path}${this.line === undefined ? '' : `, line ${this.line}`}: ${this.message}`;
  }
}
