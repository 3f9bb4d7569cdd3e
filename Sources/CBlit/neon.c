#include "CBlit.h"

#ifdef __aarch64__
#include <arm_neon.h>

// A vector holds four pixels. Four vectors are worked on at a time, so that an in-order core need not wait for any.
enum { VECTORS = 4 };

// a * b / 255 in each lane, rounded.
static inline uint8x16_t product(uint8x16_t a, uint8x16_t b) {
  uint16x8_t low = vmull_u8(vget_low_u8(a), vget_low_u8(b));
  uint16x8_t high = vmull_high_u8(a, b);
  return vraddhn_high_u16(vraddhn_u16(low, vrshrq_n_u16(low, 8)), high, vrshrq_n_u16(high, 8));
}

static inline uint8x16_t load(const uint32_t *pixels) { return vreinterpretq_u8_u32(vld1q_u32(pixels)); }
static inline void store(uint32_t *pixels, uint8x16_t value) { vst1q_u32(pixels, vreinterpretq_u32_u8(value)); }

static inline uint8x16_t over(uint8x16_t source, uint8x16_t under) {
  const uint8x16_t alphas = {3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15};
  return vaddq_u8(source, product(under, vqtbl1q_u8(vmvnq_u8(source), alphas)));
}

// The colour, scaled by the four bytes of `coverage` that start at `first`.
static inline uint8x16_t covered(uint8x16_t ink, uint8x16_t coverage, uint8_t first) {
  const uint8x16_t spread = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  return product(ink, vqtbl1q_u8(coverage, vaddq_u8(spread, vdupq_n_u8(first))));
}

long kn_neon_over(uint32_t *target, const uint32_t *source, long count) {
  for (long left = count; left >= 16; left -= 16, target += 16, source += 16) {
    uint8x16_t results[VECTORS];
    for (int i = 0; i < VECTORS; i++) results[i] = over(load(source + 4 * i), load(target + 4 * i));
    for (int i = 0; i < VECTORS; i++) store(target + 4 * i, results[i]);
  }
  return count & ~15L;
}

long kn_neon_masked(uint32_t *target, long stride, uint32_t color, const uint8_t *mask, long mask_stride, long count,
                    long rows) {
  const uint8x16_t ink = vreinterpretq_u8_u32(vdupq_n_u32(color));
  for (; rows > 0; rows--, target += stride, mask += mask_stride)
    for (long done = 0; done + 16 <= count; done += 16) {
      uint8x16_t coverage = vld1q_u8(mask + done);
      uint8x16_t results[VECTORS];
      for (int i = 0; i < VECTORS; i++) results[i] = over(covered(ink, coverage, 4 * i), load(target + done + 4 * i));
      for (int i = 0; i < VECTORS; i++) store(target + done + 4 * i, results[i]);
    }
  return count & ~15L;
}
#endif
