// The blitter's AVX2 kernels; Swift cannot choose CPU features for one function. Pixels are premultiplied ARGB.
// Each kernel does as many whole vectors as fit in `count` and returns how many pixels that was.
// Call them only if kn_has_avx2().
#pragma once
#include <stdbool.h>
#include <stdint.h>

bool kn_has_avx2(void);
long kn_avx2_over(uint32_t *target, const uint32_t *source, long count);
long kn_avx2_faded(uint32_t *target, const uint32_t *source, uint8_t opacity, long count);
// This one does the same part of each of `rows` rows. Strides are in pixels.
long kn_avx2_masked(uint32_t *target, long stride, uint32_t color, const uint8_t *mask, long mask_stride, long count, long rows);
long kn_avx2_over_565(uint16_t *target, const uint16_t *under, const uint32_t *source, long count);

// The same two for arm64, which always has NEON. Swift's SIMD has nothing that widens or narrows as it multiplies.
#ifdef __aarch64__
long kn_neon_over(uint32_t *target, const uint32_t *source, long count);
long kn_neon_masked(uint32_t *target, long stride, uint32_t color, const uint8_t *mask, long mask_stride, long count, long rows);
#endif
