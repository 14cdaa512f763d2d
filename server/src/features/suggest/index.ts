import type { Provider } from '../provider';

export const suggestFeatures: Provider = {};
