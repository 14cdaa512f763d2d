import type { Provider } from '../provider';

export const installationFeatures: Provider = {};
