import type { Node } from '../../model/node';
import { display, isUnknown } from '../../model/unknown';
import { get, isList, toJson, type Path } from '../../model/value';
import { listOf } from '../../model/wording';
import type { Request } from '../../model/workload';
import { CHECKS, type PodView, type Suspect } from './field-checks';
import { annotatedFieldPattern, podContainers } from './pod';

/** One error of one check. */
export interface FieldViolation extends Suspect {
  readonly check: string;
  readonly demand: string;
  /** What `restrictedField` must say. Kyverno turns every run of digits into `*`, also within a key. */
  readonly field: string;
}

export interface Subject extends PodView {
  readonly restricted: boolean;
}

/** The newest standards that Kyverno has allow-lists for. */
export const LATEST = 'v1.32';

/** `podSecurity` is a rule's; without one, the strictest standards apply. */
export function subjectOf(request: Request, podSecurity?: Node): Subject {
  const [spec, metadata] = ['spec', 'metadata'].map(
    (key) => get(request.object, ...objectPath(request, [key])) ?? null,
  );
  const pod = { spec: spec ?? null, metadata: metadata ?? null };
  const version = podSecurity?.at('version').string;
  return {
    pod,
    containers: podContainers(pod),
    version: !version || version === 'latest' ? LATEST : version,
    // Kyverno leaves checks out only for baseline, so even `privileged` runs them all.
    restricted: podSecurity?.at('level').value !== 'baseline',
  };
}

/** Where a Pod's field is in the request. Of a CronJob, Kyverno reads the metadata of the Job template. */
export function objectPath({ kind, podPath = [] }: Request, path: Path): Path {
  return [...(kind === 'CronJob' && path[0] === 'metadata' ? ['spec', 'jobTemplate'] : podPath), ...path];
}

/** In Kyverno's order within each check. */
export function findViolations(subject: Subject, only?: readonly string[]): FieldViolation[] {
  return CHECKS.filter(
    ({ id, restricted }) => (subject.restricted || !restricted) && (!only || only.includes(id)),
  ).flatMap(({ id, demand, run }) =>
    run(subject)
      .filter(({ breaks }) => breaks !== false)
      .map((suspect) => Object.assign({ check: id, demand, field: fieldOf(suspect.path) }, suspect)),
  );
}

function fieldOf(path: Path): string {
  return annotatedFieldPattern(path).replace(/\d+/g, '*');
}

export function describeViolation({ field, value, demand, check, breaks }: FieldViolation): string {
  const name = field.replace(/^spec\.(\w*[cC]ontainers\[\*\]\.)?/, '');
  if (isUnknown(breaks)) return `${name} must ${demand}, and ${breaks.reason}`;
  const shown = (isList(value) ? value : [value ?? null]).flatMap((item) => {
    const json = isUnknown(item) ? display(item) : toJson(item);
    return json === null || typeof json === 'object' ? [] : [String(json)];
  });
  if (check === 'restrictedVolumes')
    return `volume ${listOf(shown)} must ${demand}, not ${field.split('.').at(-1)}`;
  const verb = check.startsWith('capabilities') ? 'the container' : 'it';
  return `${name} is ${shown.length > 0 ? listOf(shown) : 'unset'}; ${verb} must ${demand}`;
}
