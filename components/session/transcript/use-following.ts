import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';

export const AT_END_PIXELS = 6;

/** Keeps a scroller at its end while its content grows, until the reader moves away from there. */
export function useFollowing(
  scroller: RefObject<HTMLElement | null>,
  canFollow: boolean,
  startsFollowing: boolean,
) {
  const [isFollowing, setIsFollowing] = useState(startsFollowing);
  // Scroll and resize events come between renders, and must see each other's decisions.
  const state = useRef({ isFollowing, top: 0 });

  function setFollowing(next: boolean): void {
    state.current.isFollowing = next;
    setIsFollowing(next);
  }

  function pin(): void {
    const element = scroller.current;
    if (!element || !canFollow || !state.current.isFollowing) return;
    element.scrollTop = element.scrollHeight;
    state.current.top = element.scrollTop;
  }
  useLayoutEffect(pin);

  const reconsider = useEffectEvent((element: HTMLElement) => {
    const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight <= AT_END_PIXELS;
    if (isAtEnd && canFollow) setFollowing(true);
    else if (element.scrollTop < state.current.top) setFollowing(false);
    state.current.top = element.scrollTop;
  });
  const onResize = useEffectEvent((element: HTMLElement) =>
    state.current.isFollowing ? pin() : reconsider(element),
  );
  // What the reader unfolds should stay where it is, and not be pushed up out of sight.
  const onClick = useEffectEvent(({ target }: MouseEvent) => {
    if (target instanceof Element && target.closest('[aria-expanded="false"]'))
      state.current.isFollowing = false;
  });

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const listening = new AbortController();
    const sizes = new ResizeObserver(() => {
      onResize(element);
      setIsFollowing(state.current.isFollowing);
    });
    for (const box of [element, ...element.children]) sizes.observe(box);
    // Captured, to come before the list's own listener: that renders at once, which would pin the reader again.
    element.addEventListener('scroll', () => reconsider(element), {
      signal: listening.signal,
      capture: true,
    });
    element.addEventListener('click', (event) => onClick(event), { signal: listening.signal });
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, [scroller]);

  return { isFollowing: isFollowing && canFollow, setFollowing };
}
