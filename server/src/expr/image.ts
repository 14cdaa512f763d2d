/** The parts of an image reference, as Kyverno names them. */
interface ImageParts {
  readonly registry: string;
  readonly path: string;
  readonly name: string;
  readonly tag?: string;
  readonly digest?: string;
  readonly reference: string;
  readonly referenceWithTag: string;
}

export const DEFAULT_REGISTRY = 'docker.io';
const COMPONENT = /^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$/;
const REFERENCE =
  /^([\w.-]+(?::\d+)?)\/([^:@]+)(?::(\w[\w.-]{0,127}))?(?:@([A-Za-z][\w+.-]*:[0-9a-f]{32,}))?$/;

export function namesRegistry(image: string): boolean {
  return /[.:A-Z]|^localhost$/.test(image.slice(0, Math.max(0, image.indexOf('/'))));
}

/** Kyverno adds the default registry and tag, but no `library/`. Undefined for what is not an image. */
export function parseImage(image: string): ImageParts | undefined {
  const full = namesRegistry(image) ? image : `${DEFAULT_REGISTRY}/${image}`;
  const [, registry, path, writtenTag, digest] = REFERENCE.exec(full) ?? [];
  if (!registry || !path?.split('/').every((part) => COMPONENT.test(part))) return undefined;
  const tag = writtenTag ?? (digest ? '' : 'latest');
  const referenceWithTag = `${registry}/${path}:${tag}`;
  return {
    registry,
    path,
    name: path.slice(path.lastIndexOf('/') + 1),
    ...(tag ? { tag } : {}),
    ...(digest ? { digest } : {}),
    reference: digest ? `${registry}/${path}@${digest}` : referenceWithTag,
    referenceWithTag,
  };
}
