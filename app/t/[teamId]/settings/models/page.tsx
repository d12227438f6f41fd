import { ModelSettings } from '@/components/team/models/model-settings';

export const metadata = { title: 'Models' };

export default function Page() {
  return <ModelSettings />;
}
