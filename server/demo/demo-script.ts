import type { Script } from '@/server/models/scripted/script';

export const demoScript: Script = () => 'This is the scripted demo model.';
