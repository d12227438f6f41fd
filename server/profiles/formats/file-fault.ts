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

export interface FileError {
  /** Names the file, the line where there is one, and the cause. */
  message: string;
  line?: number;
  cause: string;
}

export function toFileError(path: string, error: unknown): FileError {
  if (!(error instanceof FileFault)) throw error;
  return { message: error.describe(path), line: error.line, cause: error.message };
}
