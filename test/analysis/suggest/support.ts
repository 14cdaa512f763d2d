import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { simulate } from '../../../server/src/analysis/simulate';
import { suggestFor } from '../../../server/src/analysis/suggest';
import { suggestionAsYaml } from '../../../server/src/analysis/suggest/write';
import { readWorkloads } from '../../../server/src/kubernetes/requests/workloads';
import { toYaml } from '../../../server/src/text/write';
import type { Overrides } from '../../../server/src/workspace/snapshot';
import { findingsOf, isLoud } from '../../support/check';
import { clusterOf, snapshotOf, type Files } from '../../support/workspace';

/** The first object is the workload, in `a.yaml`; the others follow in `b.yaml` and so on. */
export function filesOf(...objects: any[]): Files {
  return Object.fromEntries(
    objects.map((object, index) => [`${'abcdefgh'[index]}.yaml`, toYaml(JSON.parse(JSON.stringify(object)))]),
  );
}

export function documentsIn(yaml: string): any[] {
  return parseAllDocuments(yaml, { version: '1.1' }).map((document) => {
    expect(document.errors).toEqual([]);
    return document.toJS();
  });
}

export function simulationIn(files: Files, overrides?: Overrides) {
  const cluster = clusterOf(files, overrides);
  return simulate(
    cluster,
    cluster.collect(readWorkloads).find(({ node }) => node.file.path.endsWith('/a.yaml'))!,
  );
}

export function warningsIn(files: Files, overrides?: Overrides) {
  return findingsOf(snapshotOf(files, overrides))
    .filter(isLoud)
    .map(({ file, rule, message }) => `${file.path} ${rule}: ${message}`);
}

export function suggested(files: Files, overrides?: Overrides, records = {}) {
  const suggestion = suggestFor(
    clusterOf(files, overrides),
    simulationIn(files, overrides).workload,
    records,
  );
  const yaml = suggestionAsYaml(suggestion);
  return { ...suggestion, yaml, documents: documentsIn(yaml) };
}

/** Saves the suggestion as text, and makes sure that it admits the workload and draws no warning. */
export function proven(files: Files, overrides?: Overrides, name = 'new.yaml') {
  const result = suggested(files, overrides);
  expect([result.outcome, ...result.obstacles]).toEqual(['proven']);
  const saved = { ...files, [name]: result.yaml };
  expect(simulationIn(saved, overrides).verdict).toBe('admitted');
  // A hook outlives its release, so whether an exception in a chart becomes one is the user's choice.
  const isForetold = (warning: string) =>
    warning.includes(' exception-too-late: ') && result.yaml.includes('Helm creates workloads');
  const isFault = (warning: string) => warning.startsWith(`/ws/${name}`) && !isForetold(warning);
  expect(warningsIn(saved, overrides).filter(isFault)).toEqual([]);
  return { ...result, saved };
}
