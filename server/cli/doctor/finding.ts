/** A fault keeps Deputree from working. A warning costs one feature. The text of either gives the fix. */
export interface Finding {
  level: 'ok' | 'warning' | 'fault';
  text: string;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const warning = (text: string): Finding => ({ level: 'warning', text });
export const fault = (text: string): Finding => ({ level: 'fault', text });

export const messageOf = (error: unknown) => (error instanceof Error && error.message) || String(error);
