import { Renderer } from '../host/render';
import { NOT_RENDERED } from '../workspace/rendering';
import { logFault } from './faults';
import type { Folder } from './folder';
import { withProgress } from './progress';
import type { Session } from './session';

/** Runs Helm and Kustomize after files are saved: never while typing, and never without the user's trust. */
export class Rendering {
  private readonly renderers = new WeakMap<Folder, Renderer>();
  private controller: AbortController | undefined;

  constructor(
    private readonly session: Session,
    private readonly onChange: () => void,
  ) {}

  /** Abandons the run in progress, whose files are out of date. */
  start(): void {
    if (this.session.options.trusted !== true) return;
    this.controller?.abort();
    const controller = (this.controller = new AbortController());
    withProgress(this.session, 'Carveout: rendering charts and overlays', controller, () =>
      this.renderAll(controller.signal),
    ).catch((error) => controller.signal.aborted || logFault(this.session.connection, error));
  }

  private async renderAll(signal: AbortSignal): Promise<void> {
    const { folders, loose } = this.session.workspace;
    // Trust is given to folders, not to a file that was opened from elsewhere.
    for (const folder of folders.filter((each) => each !== loose)) {
      const renderer = this.renderers.get(folder) ?? new Renderer();
      this.renderers.set(folder, renderer);
      const renderings = folder.settings.render
        ? await renderer.render(folder.snapshot(), { signal })
        : NOT_RENDERED;
      if (signal.aborted) return;
      if (renderings === folder.renderings) continue;
      folder.renderings = renderings;
      this.onChange();
    }
  }
}
