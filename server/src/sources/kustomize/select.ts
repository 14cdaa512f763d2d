import { isClusterScoped } from '../../kubernetes/requests/kinds';
import { load } from '../../model/libraries';
import { perKey } from '../../model/memo';
import { and, every, not, some, type Truth } from '../../model/truth';
import { isUnknown, Unknown, type Text } from '../../model/unknown';
import { asText, get, type Value } from '../../model/value';
import { nameOf, namespaceOf, typeOf } from '../objects/metadata';
import type { BuiltObject } from '../source';

export interface Name {
  readonly name: Text;
  readonly namespace: Text | undefined;
}

/** An object inside a build, where patches and references still know it by its earlier names. */
export interface Resource extends BuiltObject {
  /** The first one comes first. */
  readonly formerNames?: readonly Name[] | undefined;
  /** The prefixes and suffixes that it was given, which tell two copies of a base apart. */
  readonly affixes?: string | undefined;
  readonly needsHash?: boolean | undefined;
}

const UNREADABLE = new Unknown('a kustomization selects objects in a way that needs --render', 'template');
const REQUIREMENT = /^(!?)\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([^)]*)\))?$/;

function currentName({ value }: Resource): Name {
  return { name: nameOf(value), namespace: namespaceOf(value) };
}

export function namesOf(resource: Resource): Name[] {
  return [...(resource.formerNames ?? []), currentName(resource)];
}

/** With a new value, and its old name remembered. */
export function renamed(resource: Resource, value: Value): Resource {
  const isSame =
    nameOf(value) === nameOf(resource.value) && namespaceOf(value) === namespaceOf(resource.value);
  if (value === resource.value) return resource;
  return { ...resource, value, formerNames: isSame ? resource.formerNames : namesOf(resource) };
}

/** The `target` of a patch, whose fields are regular expressions. */
export function selects(selector: Value, resource: Resource): Truth {
  const { group, version, kind } = typeOf(resource.value);
  if (matches(asText(get(selector, 'kind')), kind) === false) return false;
  const [first, now] = [namesOf(resource)[0] ?? currentName(resource), currentName(resource)];
  const field = (key: string, ...texts: readonly Text[]): Truth =>
    some(texts, (text) => matches(asText(get(selector, key)), text));
  return and(
    field('kind', kind),
    field('group', group),
    field('version', version),
    field('name', first.name, now.name),
    field('namespace', effectiveNamespace(first, kind), effectiveNamespace(now, kind)),
    selectsTags(selector, resource),
  );
}

/** The `select` of a replacement, whose fields are plain text and may fit any name that the object had. */
export function selectsExactly(selector: Value, resource: Resource): Truth {
  const type = typeOf(resource.value);
  const field = (key: string, text: Text): Truth => {
    const wanted = asText(get(selector, key));
    return wanted === undefined || wanted === '' || equal(wanted, text);
  };
  return and(
    every(['group', 'version', 'kind'] as const, (key) => field(key, type[key])),
    some(namesOf(resource), (name) =>
      and(field('name', name.name), field('namespace', effectiveNamespace(name, type.kind))),
    ),
    selectsTags(selector, resource),
  );
}

export function effectiveNamespace({ namespace }: Name, kind: string): Text {
  return isClusterScoped(kind) ? '' : (namespace ?? 'default');
}

export function equal(left: Text, right: Text): Truth {
  if (!isUnknown(left)) return isUnknown(right) ? equal(right, left) : left === right;
  return isUnknown(right) || (right.startsWith(left.prefix) && right.endsWith(left.suffix))
    ? left.opaque
    : false;
}

function matches(pattern: Text | undefined, text: Text): Truth {
  if (pattern === undefined || pattern === '' || pattern === '.*') return true;
  if (isUnknown(pattern) || /^[\w-]*$/.test(pattern)) return equal(pattern, text);
  if (isUnknown(text)) return text.opaque;
  return compiled(pattern)?.matches(text) ?? UNREADABLE;
}

/** A selector is tried on every object of a build. */
const compiled = perKey((pattern): { matches(text: string): boolean } | undefined => {
  try {
    return load.re2().RE2JS.compile(pattern);
  } catch {
    return undefined;
  }
});

function selectsTags(selector: Value, { value }: Resource): Truth {
  return and(
    tagsMatch(asText(get(selector, 'labelSelector')), get(value, 'metadata', 'labels')),
    tagsMatch(asText(get(selector, 'annotationSelector')), get(value, 'metadata', 'annotations')),
  );
}

function tagsMatch(selector: Text | undefined, tags: Value | undefined): Truth {
  if (selector === undefined || selector === '') return true;
  if (isUnknown(selector)) return selector.opaque;
  return every(selector.split(/,(?![^(]*\))/), (requirement) => {
    const [, absent, key, operator, single, setOperator, set] = REQUIREMENT.exec(requirement.trim()) ?? [];
    if (key === undefined) return UNREADABLE;
    const tag = get(tags, key);
    if (isUnknown(tag)) return tag.opaque;
    const values = single === undefined ? set?.split(',').map((each) => each.trim()) : [single];
    const holds = tag !== undefined && (!values || (typeof tag !== 'object' && values.includes(String(tag))));
    return absent === '!' || operator === '!=' || setOperator === 'notin' ? not(holds) : holds;
  });
}
