import type { Provider } from '../provider';

export const celFeatures: Provider = {};
