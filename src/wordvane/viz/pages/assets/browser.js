// Named here, so that the linter can take every other unknown name for a mistake.
export const { document, getComputedStyle, matchMedia, requestAnimationFrame, ResizeObserver } =
  globalThis;
