import { Home } from '@/components/account/home';

export default function Page() {
  return <Home />;
}
