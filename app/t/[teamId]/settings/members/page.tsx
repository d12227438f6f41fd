import { MemberSettings } from '@/components/team/members/member-settings';

export const metadata = { title: 'Members' };

export default function Page() {
  return <MemberSettings />;
}
