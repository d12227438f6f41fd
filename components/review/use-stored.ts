import { useEffect, useState } from 'react';

/** State that this browser keeps across visits. The caller is keyed by whatever `key` depends on. */
export function useStored<Value extends object>(key: string, initial: Value) {
  const [stored] = useState((): Value => ({ ...initial, ...JSON.parse(localStorage.getItem(key) ?? '{}') }));
  const [value, setValue] = useState(stored);
  useEffect(() => {
    // Merely opening a page must not overwrite what another tab has stored since.
    if (value !== stored) localStorage.setItem(key, JSON.stringify(value));
  }, [key, value, stored]);
  return [value, setValue] as const;
}
