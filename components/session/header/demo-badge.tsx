import { FlaskConical } from 'lucide-react';
import { Badge } from '@/components/ui/badge';

export function DemoBadge() {
  return (
    <Badge tone="primary">
      <FlaskConical />
      Demo: scripted model
    </Badge>
  );
}
