import { readKyvernoObjects, type KyvernoObject } from '../../../engines/kyverno/admission/kinds';
import { lackedBy } from '../../../engines/kyverno/admission/releases';
import { kyvernoVersion } from '../../../engines/kyverno/installation';
import type { Cluster } from '../../../model/cluster';
import type { Fix } from '../../../model/finding';
import type { Node } from '../../../model/node';
import { atLeast } from '../../../model/version';
import type { Rule, Report } from '../../rule';
import { lackReport } from './releases';

export const apiVersion: Rule = {
  id: 'kyverno-api-version',
  severity: 'error',
  summary: 'Kyverno does not serve this apiVersion, or has deprecated it',
  check: ({ written, cluster }) =>
    written(readKyvernoObjects).flatMap((object) => reportOn(object, cluster) ?? []),
};

function reportOn(
  { node, group, version, kind, type, served }: KyvernoObject,
  cluster: Cluster,
): Report | undefined {
  const at = node.at('apiVersion');
  const release = kyvernoVersion(cluster);
  const best = type.versions.find(({ since }) => atLeast(release, since));
  const value = `${group}/${best?.version}`;
  const advice = best ? ` Use ${value}.` : '';
  const changeTo = (safe: boolean): Fix[] =>
    best ? [{ title: `Change to ${value}`, safe, edits: [{ op: 'set', at, value }] }] : [];
  if (!served) {
    const message = `No supported Kyverno release serves ${group}/${version} ${kind}, so the cluster will reject this ${type.noun}.${advice}`;
    // A template that has a branch for each version picks the one that its cluster serves.
    return isFallback(node) ? undefined : { at, message, fixes: changeTo(false) };
  }
  const [lacked] = lackedBy(release, node);
  if (lacked?.type === 'api-version' && !isFallback(node)) {
    const report = lackReport(lacked, type.noun, cluster);
    return { ...report, message: report.message + advice, fixes: changeTo(false) };
  }
  if (served.deprecated === undefined || !atLeast(release, served.deprecated) || isFallback(node))
    return undefined;
  const message = `${group}/${version} ${kind} is deprecated since Kyverno ${served.deprecated}, though still served.${advice}`;
  return { at, severity: 'info', message, fixes: changeTo(true) };
}

function isFallback(root: Node): boolean {
  const apiVersion = root.at('apiVersion').string ?? '';
  return (
    root.doc.origin === 'template' &&
    root.file.text
      .split('\n')
      .some((line) => line.includes('APIVersions.Has') && line.includes(`"${apiVersion}`)) &&
    root.file.text.includes('else')
  );
}
