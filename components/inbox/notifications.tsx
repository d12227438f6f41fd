'use client';

import { useRouter } from 'next/navigation';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { toast } from 'sonner';
import type { RouterOutputs } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { titleOf } from '@/components/dashboard/session-title';
import { Switch } from '@/components/ui/toggle';

const SETTING = 'deputree.notifications';

const HEADINGS = {
  approval: 'An agent needs an approval',
  question: 'An agent has a question',
  review: 'Changes are ready to review',
};

type Arrival = RouterOutputs['dashboard']['inbox']['summary']['newest'][number];

const isSupported = () => 'Notification' in window;
const isOn = () => isSupported() && Notification.permission === 'granted' && !!localStorage.getItem(SETTING);

export function NotificationSwitch() {
  const [checked, setChecked] = useState(isOn);
  if (!isSupported()) return null;

  async function change(isWanted: boolean) {
    if (!isWanted) localStorage.removeItem(SETTING);
    else if ((await Notification.requestPermission()) === 'granted') localStorage.setItem(SETTING, 'on');
    else toast.error("The browser blocks notifications from here. Allow them in this site's settings.");
    setChecked(isOn());
  }
  return <Switch label="Notify me in this browser" checked={checked} onCheckedChange={change} />;
}

/** Tells someone who is looking elsewhere of what has come since this page was opened. */
export function useNotifications(newest: Arrival[] | undefined): void {
  const team = useTeam();
  const router = useRouter();
  const known = useRef<{ at: number; keys: Set<string> }>(undefined);

  const notify = useEffectEvent(({ key, kind, title }: Arrival) => {
    // A call that waits for the API client needs nothing of a person.
    if (kind === 'client' || !isOn() || document.hasFocus()) return;
    // With one tag, several tabs show it once.
    const notification = new Notification(HEADINGS[kind], { body: titleOf({ title }), tag: key });
    notification.onclick = () => {
      window.focus();
      router.push(team.href('/inbox'));
      notification.close();
    };
  });

  useEffect(() => {
    if (!newest) return;
    const { at, keys } = known.current ?? { at: 0, keys: new Set<string>() };
    // Answering the newest makes an older one the newest, which is no news.
    const fresh = known.current ? newest.filter((each) => each.at >= at && !keys.has(each.key)) : [];
    for (const { key } of newest) keys.add(key);
    known.current = { at: Math.max(at, ...newest.map((each) => each.at)), keys };
    // Some phones offer the constructor and then refuse it, which must not take the page down.
    for (const arrival of fresh) queueMicrotask(() => notify(arrival));
  }, [newest]);
}
