// A tree as flat arrays. Leaves are nodes 0 to n − 1, and merge m makes node n + m.
// A leaf's position is its place from the left; the leaves of a node have consecutive positions.

export class Hierarchy {
  constructor(arrays) {
    Object.assign(this, arrays);
    /** The highest merge within each merge's subtree: its own height, unless heights invert. */
    this.tops ??= this.heights;
    const { children, heights, order, starts } = this;
    const n = (this.n = order.length);
    /** Each node's place across, in positions. */
    this.across = new Float64Array(2 * n - 1);
    /** Each node's place up. Pieces join at infinity, and stand only as tall as the taller one. */
    this.levels = new Float64Array(2 * n - 1);
    /** The merge that joins the leaf at each position to the leaf before it. */
    this.seams = new Int32Array(n);
    this.parents = new Int32Array(2 * n - 1).fill(-1);
    this.pieces = 1;
    const { across, levels, seams, parents } = this;
    for (let leaf = 0; leaf < n; leaf++) across[leaf] = starts[leaf] + 0.5;
    for (let merge = 0; merge < n - 1; merge++) {
      const left = children[2 * merge];
      const right = children[2 * merge + 1];
      const real = heights[merge] < Infinity;
      across[n + merge] = (across[left] + across[right]) / 2;
      levels[n + merge] = real ? heights[merge] : Math.max(levels[left], levels[right]);
      seams[starts[right]] = merge;
      parents[left] = parents[right] = n + merge;
      if (!real) this.pieces++;
    }
    const sample = heights.filter((height, m) => m % (1 + (n >> 10)) === 0 && height > 0);
    /** The median of the positive heights, roughly. */
    this.typical = sample.sort()[sample.filter(Number.isFinite).length >> 1];
    if (!Number.isFinite(this.typical)) this.typical = this.tallest(0, n) || 1;
    /** The fewest clusters that a cut can give. */
    this.fewest = this.joinable ? 1 : this.pieces;
  }

  sizeOf(node) {
    return node < this.n ? 1 : this.sizes[node - this.n];
  }

  /** The first position of a node's leaves, and one past the last. */
  rangeOf(node) {
    return [this.starts[node], this.starts[node] + this.sizeOf(node)];
  }

  /** The highest merge among the leaves from `start` to `stop`, or 0. */
  tallest(start, stop) {
    const { n, levels, seams } = this;
    let top = 0;
    for (let position = Math.floor(start) + 1; position < Math.min(stop, n); position++) {
      top = Math.max(top, levels[n + seams[position]]);
    }
    return top;
  }

  /** The two rows that stand for a merge, or null. */
  pairOf(merge) {
    return this.pairs?.[2 * merge] >= 0 ? [this.pairs[2 * merge], this.pairs[2 * merge + 1]] : null;
  }
}
