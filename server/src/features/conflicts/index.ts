import type { Provider } from '../provider';

export const conflictsFeatures: Provider = {};
