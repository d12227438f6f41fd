'use client';

import { type ComponentProps, createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';
import { cn } from '@/components/ui/cn';

const MARGIN = '800px 0px';

type Watch = (element: Element, onChange: (isNear: boolean) => void) => () => void;

const WatchContext = createContext<Watch | undefined>(undefined);

/** A scrolling area, in which each `NearViewport` renders only while it is close to being seen. */
export function ScrollArea({ className, children, ...props }: ComponentProps<'section'>) {
  const area = useRef<HTMLElement>(null);
  const [watch, setWatch] = useState<Watch>();
  useEffect(() => {
    const listeners = new Map<Element, (isNear: boolean) => void>();
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) listeners.get(target)?.(isIntersecting);
      },
      { root: area.current, rootMargin: MARGIN },
    );
    setWatch(
      (): Watch => (element, onChange) => {
        listeners.set(element, onChange);
        observer.observe(element);
        return () => {
          listeners.delete(element);
          observer.unobserve(element);
        };
      },
    );
    return () => observer.disconnect();
  }, []);
  return (
    <section
      ref={area}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      className={cn('relative overflow-auto -outline-offset-2', className)}
      {...props}
    >
      <WatchContext value={watch}>{children}</WatchContext>
    </section>
  );
}

interface Props extends Omit<ComponentProps<'div'>, 'children'> {
  /** In pixels. It holds the place until the content has been rendered once. */
  estimate: number;
  children(): ReactNode;
}

/** Unlike a virtual list it stays in the page's flow, so it nests, and headers inside it can stick. */
export function NearViewport({ estimate, children, ...props }: Props) {
  const watch = use(WatchContext);
  const box = useRef<HTMLDivElement>(null);
  const [state, setState] = useState<{ isNear: boolean; height?: number }>({ isNear: false });
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    let wasNear = false;
    return watch?.(element, (isNear) => {
      if (isNear !== wasNear) setState({ isNear, height: element.offsetHeight || undefined });
      wasNear = isNear;
    });
  }, [watch]);
  return (
    <div ref={box} style={state.isNear ? undefined : { height: state.height ?? estimate }} {...props}>
      {state.isNear && children()}
    </div>
  );
}
