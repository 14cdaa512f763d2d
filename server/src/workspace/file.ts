import type { Doc, SourceFile } from '../model/document';
import type { Node } from '../model/node';

/** A file as the analysis sees it. It lasts until the text changes. */
export interface WorkspaceFile {
  readonly source: SourceFile;
  readonly docs: readonly Doc[];
  /** The objects that it adds to a cluster: documents, the items of a List, objects inside Helm values. */
  readonly roots: readonly Node[];
  /** The same, once for each path through a template's branches. */
  readonly writtenRoots: readonly Node[];
}
