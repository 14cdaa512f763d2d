import type { EngineId } from './settings';

/** A control or policy, as `explain` and hovers describe it. */
export interface Topic {
  readonly engine: EngineId;
  readonly sort: 'control' | 'check' | 'policy';
  readonly name: string;
  /** Other names that find it, such as check ids. */
  readonly aliases?: readonly string[];
  /** What it checks. */
  readonly checks: string;
  /** Completes "may …" for whoever is exempt: `mount any host path`. */
  readonly permits: string;
  readonly level: 'pod' | 'container' | 'pod or container' | 'service';
  readonly allowed: string;
  /** What waiving it opens up. */
  readonly risk: string;
  /** YAML that waives it narrowly. */
  readonly example: string;
}
