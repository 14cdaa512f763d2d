import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { REPOSITORY } from '../test/support/programs';

const CRD =
  process.env.POLICY_EXCEPTION_CRD ??
  join(REPOSITORY, '../shared/upstream/kyverno-crds/v1.17.1/kyverno.io_policyexceptions.yaml');

/** What a user would give yaml-language-server: the schema of Kyverno's CRD. Without it, one that only knows the controls. */
export function peerSchema() {
  if (existsSync(CRD)) {
    const { versions } = parse(readFileSync(CRD, 'utf8')).spec;
    return JSON.stringify(versions.find(({ name }: any) => name === 'v2').schema.openAPIV3Schema);
  }
  console.warn(
    "The peer gets a smaller schema. Set POLICY_EXCEPTION_CRD to Kyverno's kyverno.io_policyexceptions.yaml for the real one.",
  );
  const entry = { properties: { controlName: { enum: ['Capabilities', 'Seccomp'] } } };
  return JSON.stringify({ properties: { spec: { properties: { podSecurity: { items: entry } } } } });
}
