/** A seeded generator (mulberry32), so that a failing case can be made again from its seed. */
export class Random {
  constructor(private state: number) {}

  next() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  /** Both ends included. */
  between(min: number, max: number) {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  /** Distinct items, in random order. */
  some<T>(items: readonly T[], min: number, max: number): T[] {
    const left = [...items];
    return this.times(
      Math.min(min, left.length),
      Math.min(max, left.length),
      () => left.splice(this.between(0, left.length - 1), 1)[0],
    );
  }

  times<T>(min: number, max: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(min, max) }, (_, index) => make(index));
  }
}
