import { defaultSettings, type Settings } from '../model/settings';

type Layer<T> = {
  readonly [K in keyof T]?: T[K] extends string | number | boolean | readonly unknown[] | undefined
    ? T[K]
    : Layer<T[K]>;
};

/** Some of the settings, from one source. */
export type SettingsLayer = Layer<Settings>;

/** Later layers win, key by key. */
export function settingsFrom(today: string, ...layers: readonly (SettingsLayer | undefined)[]): Settings {
  return layers.reduce<object>(overlay, defaultSettings(today)) as Settings;
}

function overlay(below: object, above: object | undefined): object {
  const result: Record<string, unknown> = { ...below };
  for (const [key, value] of Object.entries(above ?? {}) as [string, unknown][]) {
    const current = result[key];
    if (isSection(current) && isSection(value)) result[key] = overlay(current, value);
    else if (value !== undefined) result[key] = value;
  }
  return result;
}

function isSection(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
