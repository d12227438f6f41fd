import { AuditLog } from '@/components/team/audit-log';

export const metadata = { title: 'Audit log' };

export default function Page() {
  return <AuditLog />;
}
