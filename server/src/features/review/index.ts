import type { Provider } from '../provider';

export const reviewFeatures: Provider = {};
