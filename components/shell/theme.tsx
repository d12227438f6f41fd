'use client';

import { Monitor, Moon, Sun } from 'lucide-react';
import { ThemeProvider as NextThemes } from 'next-themes';
import type { ReactNode } from 'react';

export { useTheme } from 'next-themes';

export const THEMES = [
  { id: 'system', label: 'System', icon: Monitor },
  { id: 'light', label: 'Light', icon: Sun },
  { id: 'dark', label: 'Dark', icon: Moon },
] as const;

export function ThemeProvider({ nonce, children }: { nonce?: string; children: ReactNode }) {
  return (
    <NextThemes attribute="class" nonce={nonce} disableTransitionOnChange>
      {children}
    </NextThemes>
  );
}
