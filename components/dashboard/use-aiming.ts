import { useRef } from 'react';

const AIMING_MS = 700;

/** Whether the pointer is on its way to something in a list. Its rows should keep still until it is there. */
export function useAiming() {
  const movedAt = useRef(0);
  return {
    isAiming: () => Date.now() - movedAt.current < AIMING_MS,
    onPointerMove() {
      movedAt.current = Date.now();
    },
  };
}
