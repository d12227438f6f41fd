export { API_KEY, modelVariables, startServerProcess } from '@/scripts/server-process';
