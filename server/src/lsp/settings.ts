import { assumedDoc } from '../model/document';
import { Node } from '../model/node';
import { isList, isMap, type Value } from '../model/value';
import { readConfig } from '../workspace/config';
import type { Overrides } from '../workspace/snapshot';

export interface EditorSettings {
  readonly overrides: Overrides;
  /** Whether to run Helm and Kustomize, where the workspace is trusted. */
  readonly render: boolean;
}

/** The editor's settings have the keys of `.carveout.yaml`. One that is empty or invalid leaves the file its say. */
export function readSettings(section: unknown): EditorSettings {
  const root = Node.root(assumedDoc(withoutEmpty(section as Value), 'settings'));
  const { settings, rules } = readConfig(root, '');
  return {
    overrides: { ...settings, rules },
    render: root.at('render').value !== false,
  };
}

function withoutEmpty(value: Value | undefined): Value {
  if (value === '' || (isList(value) && value.length === 0)) return null;
  if (!isMap(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutEmpty(inner)]));
}
