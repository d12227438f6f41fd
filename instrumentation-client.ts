import { config } from 'zod';

// Zod otherwise probes for `eval`, which the content security policy forbids and reports.
config({ jitless: true });
