import type { Provider } from '../provider';

export const migrateFeatures: Provider = {};
