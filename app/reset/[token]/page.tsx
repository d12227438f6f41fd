import { ResetPassword } from '@/components/account/reset-password';

export const metadata = { title: 'Reset your password' };

export default async function Page({ params }: { params: Promise<{ token: string }> }) {
  return <ResetPassword token={(await params).token} />;
}
