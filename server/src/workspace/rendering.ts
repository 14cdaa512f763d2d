import type { Doc, SourceFile } from '../model/document';
import { isUnknown } from '../model/unknown';
import { child, get, isList, isMap, type Path, type Step, type Value } from '../model/value';

/** What Helm or Kustomize made of one source file. */
export interface RenderedFile {
  /** The text that was rendered. After an edit the file is read as a template again. */
  readonly sourceText: string;
  readonly outputs: readonly { readonly objects: readonly Value[]; readonly overlay?: string }[];
}

export interface Renderings {
  readonly files: ReadonlyMap<string, RenderedFile>;
  /** By the path of the `Chart.yaml` or kustomization. */
  readonly failures: ReadonlyMap<string, string>;
}

export const NOT_RENDERED: Renderings = { files: new Map(), failures: new Map() };

/** Rendered objects as documents whose spans lie in the text that they came from. */
export function renderedDocs(objects: readonly Value[], file: SourceFile, written: readonly Doc[]): Doc[] {
  const candidates = written.flatMap((doc) => (doc.variants.length > 0 ? doc.variants : [doc]));
  return objects.map((value) => {
    const source = mostAlike(value, candidates, (doc) => doc.value);
    const inSource = (path: Path): Path => alignedPath(value, source?.value, path);
    const nowhere = { start: 0, end: 0 };
    return {
      file,
      origin: 'rendered',
      value,
      variants: [],
      problems: [],
      span: (path, part) => source?.span(inSource(path), part) ?? nowhere,
      spanInString: (path, start, end) => {
        const at = inSource(path);
        const verbatim = source && get(source.value, ...at) === get(value, ...path);
        return (verbatim ? source.spanInString(at, start, end) : source?.span(at, 'value')) ?? nowhere;
      },
      comments: (path) => source?.comments(inSource(path)) ?? [],
      embedded: (path) => source?.embedded(inSource(path)) ?? [],
    };
  });
}

/** Loops, conditions and patches move list elements, so each is found again by its likeness. */
function alignedPath(rendered: Value | undefined, written: Value | undefined, [step, ...rest]: Path): Path {
  if (step === undefined || isUnknown(written)) return [];
  const inner = child(rendered, step);
  const at: Step | undefined = isList(written)
    ? mostAlike(inner, [...written.keys()], (index) => written[index])
    : step;
  return at === undefined ? [] : [at, ...alignedPath(inner, child(written, at), rest)];
}

function mostAlike<T>(
  value: Value | undefined,
  candidates: readonly T[],
  valueOf: (candidate: T) => Value | undefined,
): T | undefined {
  const scores = candidates.map((candidate) => likeness(value, valueOf(candidate)));
  return candidates[scores.indexOf(Math.max(...scores))];
}

const IDENTIFYING_KEYS = ['kind', 'name', 'policyName'];

function likeness(rendered: Value | undefined, written: Value | undefined): number {
  if (isUnknown(written)) {
    const fits =
      typeof rendered !== 'string' ||
      (rendered.startsWith(written.prefix) && rendered.endsWith(written.suffix));
    return fits ? 1 - 1 / (2 + written.prefix.length + written.suffix.length) : -1;
  }
  if (isMap(rendered) && isMap(written)) {
    const weighted = Object.keys(written).map(
      (key) => likeness(child(rendered, key), written[key]) * (IDENTIFYING_KEYS.includes(key) ? 100 : 1),
    );
    return weighted.reduce((sum, score) => sum + score, 0);
  }
  if (isList(rendered) && isList(written))
    return written.reduce<number>((sum, item, index) => sum + likeness(rendered[index], item), 0);
  return rendered === written ? 1 : -1;
}
