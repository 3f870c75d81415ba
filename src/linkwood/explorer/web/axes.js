// The dendrogram's two axes: leaves across, which the heatmap shares, and heights up.

import { clamp, oneTwoFive, ticks } from "cutter/numbers.js";
import { data } from "cutter/payload.js";
import { remembered, showLeaves, state } from "cutter/store.js";

const HEADROOM = 1.1;

/** The side margins. The heatmap needs room for its columns' names. */
export const margins = (width) => ({
  left: state.view === "heatmap" && width > 500 ? 104 : 64,
  right: 38,
});

/** Positions to pixels and back, within `frame`, and the gestures that move along them. */
export function leafAxis(frameOf) {
  const pitch = () => frameOf().width / (state.span[1] - state.span[0]);
  const positionAt = (x) => state.span[0] + (x - frameOf().left) / pitch();
  return {
    pitch,
    xOf: (position) => frameOf().left + (position - state.span[0]) * pitch(),
    rowAt: (x) => state.tree.order[clamp(Math.floor(positionAt(x)), 0, state.tree.n - 1)],
    pan: (dx) => showLeaves(state.span[0] - dx / pitch(), state.span[1] - state.span[0]),
    reset: () => showLeaves(0, state.tree.n),
    zoom(factor, x) {
      const [start, stop] = state.span;
      const width = clamp((stop - start) / factor, 4, state.tree.n);
      showLeaves(positionAt(x) - ((positionAt(x) - start) * width) / (stop - start), width);
    },
  };
}

/** A height as it is printed, and the reverse: similarities count down from their largest. */
export const shown = (height) => (data.ceiling === null ? height : data.ceiling - height);

/**
 * Heights as shares of the axis, which ends just over the highest merge in `span`. Under the
 * typical height, the logarithmic axis turns linear so as to reach 0.
 */
export const heightAxis = remembered((tree, span, logarithmic) => {
  const top = HEADROOM * (tree.tallest(...span) || tree.typical);
  if (!logarithmic) {
    const ends = [shown(0), shown(top)];
    return {
      share: (height) => height / top,
      heightAt: (share) => share * top,
      ticks: (wanted) => ticks(Math.min(...ends), Math.max(...ends), wanted).map(shown),
    };
  }
  const unit = Math.min(tree.typical, top / 10);
  const whole = Math.log1p(top / unit);
  const heightAt = (share) => unit * Math.expm1(share * whole);
  const round = (wanted, i) => i && oneTwoFive(heightAt(i / wanted));
  return {
    share: (height) => Math.log1p(height / unit) / whole,
    heightAt,
    ticks: (wanted) => [...new Set(Array.from({ length: wanted + 1 }, (_, i) => round(wanted, i)))],
  };
});
