export { SettingsFrame as default } from '@/components/team/settings-frame';
