import { uniqueBy } from '../../model/collections';
import type { Doc, Part, SourceFile, Span, TextProblem } from '../../model/document';
import type { Path, Value } from '../../model/value';
import { commonOf, type Common } from './common';

/** A template's document: what its paths have in common, with the spans of whichever path has the place. */
export class MergedDoc implements Doc {
  readonly file: SourceFile;
  readonly origin = 'template';
  readonly value: Value;
  readonly problems: readonly TextProblem[];
  private readonly common: Common;

  constructor(
    paths: readonly [Doc, ...Doc[]],
    readonly variants: readonly Doc[],
  ) {
    this.file = paths[0].file;
    this.common = commonOf(paths);
    this.value = this.common.value;
    this.problems = uniqueBy(
      variants.flatMap(({ problems }) => problems),
      ({ type, span }) => `${type} ${span.start}`,
    );
  }

  span(path: Path, part: Part): Span {
    const [doc, inner] = this.locate(path);
    return doc.span(inner, part);
  }

  spanInString(path: Path, start: number, end: number): Span {
    const [doc, inner] = this.locate(path);
    return doc.spanInString(inner, start, end);
  }

  comments(path: Path): readonly string[] {
    const [doc, inner] = this.locate(path);
    return doc.comments(inner);
  }

  embedded(path: Path): readonly Doc[] {
    const [doc, inner, { differs }] = this.locate(path);
    if (!differs) return doc.embedded(inner);
    const readings = differs.map((place) => place.doc.embedded(place.path));
    const [first = [], ...others] = readings;
    if (others.some((docs) => docs.length !== first.length)) return [];
    return first.map((each, index) => {
      const paths: [Doc, ...Doc[]] = [each, ...others.flatMap((docs) => docs[index] ?? [])];
      return new MergedDoc(paths, paths);
    });
  }

  private locate(path: Path): [Doc, Path, Common] {
    let common = this.common;
    for (const [index, step] of path.entries()) {
      const next = common.children?.get(step);
      if (!next) return [common.doc, [...common.path, ...path.slice(index)], common];
      common = next;
    }
    return [common.doc, common.path, common];
  }
}
