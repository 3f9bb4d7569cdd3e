#include "CBlit.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2")))
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define STORE(address, value) _mm256_storeu_si256((__m256i *)(address), value)
// A shuffle that puts the four named bytes of each half into both 16-bit lanes of its four pixels.
#define SPREAD(a, b, c, d) a, -1, a, -1, b, -1, b, -1, c, -1, c, -1, d, -1, d, -1

bool kn_has_avx2(void) { return __builtin_cpu_supports("avx2"); }

// a * b / 255 in each 16-bit lane, rounded.
AVX2 static inline __m256i product(__m256i a, __m256i b) {
  return _mm256_mulhi_epu16(_mm256_add_epi16(_mm256_mullo_epi16(a, b), _mm256_set1_epi16(128)), _mm256_set1_epi16(257));
}

AVX2 static inline __m256i even(__m256i pixels) { return _mm256_and_si256(pixels, _mm256_set1_epi16(255)); }
AVX2 static inline __m256i odd(__m256i pixels) { return _mm256_srli_epi16(pixels, 8); }

AVX2 static inline __m256i scaled(__m256i pixels, __m256i factor) {
  return _mm256_or_si256(product(even(pixels), factor), _mm256_slli_epi16(product(odd(pixels), factor), 8));
}

AVX2 static inline __m256i over(__m256i source, __m256i target) {
  __m256i inverse = _mm256_xor_si256(source, _mm256_set1_epi8(-1));
  __m256i rest = _mm256_shuffle_epi8(inverse, _mm256_setr_epi8(SPREAD(3, 7, 11, 15), SPREAD(3, 7, 11, 15)));
  return _mm256_add_epi8(source, scaled(target, rest));
}

AVX2 long kn_avx2_over(uint32_t *target, const uint32_t *source, long count) {
  long done = 0;
  for (; done + 32 <= count; done += 32) {
    __m256i block[4];
    for (int i = 0; i < 4; i++) block[i] = LOAD(source + done + 8 * i);
    __m256i any = _mm256_or_si256(_mm256_or_si256(block[0], block[1]), _mm256_or_si256(block[2], block[3]));
    if (_mm256_testz_si256(any, any)) continue;
    __m256i all = _mm256_and_si256(_mm256_and_si256(block[0], block[1]), _mm256_and_si256(block[2], block[3]));
    if (_mm256_testc_si256(all, _mm256_set1_epi32((int)0xFF000000))) {
      for (int i = 0; i < 4; i++) STORE(target + done + 8 * i, block[i]);
    } else {
      for (int i = 0; i < 4; i++) STORE(target + done + 8 * i, over(block[i], LOAD(target + done + 8 * i)));
    }
  }
  for (; done + 8 <= count; done += 8) STORE(target + done, over(LOAD(source + done), LOAD(target + done)));
  return done;
}

AVX2 long kn_avx2_faded(uint32_t *target, const uint32_t *source, uint8_t opacity, long count) {
  long done = 0;
  for (; done + 8 <= count; done += 8)
    STORE(target + done, over(scaled(LOAD(source + done), _mm256_set1_epi16(opacity)), LOAD(target + done)));
  return done;
}

AVX2 long kn_avx2_masked(uint32_t *target, long stride, uint32_t color, const uint8_t *mask, long mask_stride, long count,
                         long rows) {
  const __m256i ink = _mm256_set1_epi32((int)color);
  const __m256i spread = _mm256_setr_epi8(SPREAD(0, 1, 2, 3), SPREAD(4, 5, 6, 7));
  // Skipping empty coverage pays on long rows, but in a glyph the branch costs more than the blend.
  const bool skips = count > 64;
  for (; rows > 0; rows--, target += stride, mask += mask_stride)
    for (long done = 0; done + 8 <= count; done += 8) {
      long long coverage;
      memcpy(&coverage, mask + done, sizeof coverage);
      if (skips && !coverage) continue;
      STORE(target + done, over(scaled(ink, _mm256_shuffle_epi8(_mm256_set1_epi64x(coverage), spread)), LOAD(target + done)));
    }
  return count & ~7L;
}

AVX2 long kn_avx2_over_565(uint16_t *target, const uint16_t *under, const uint32_t *source, long count) {
  const __m256i halves = _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,
                                          0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  long done = 0;
  for (; done + 16 <= count; done += 16) {
    // Sixteen pixels, with one channel in each vector's 16-bit lanes.
    __m256i first = _mm256_shuffle_epi8(LOAD(source + done), halves);
    __m256i second = _mm256_shuffle_epi8(LOAD(source + done + 8), halves);
    __m256i green_blue = _mm256_permute4x64_epi64(_mm256_unpacklo_epi64(first, second), 0xD8);
    __m256i alpha_red = _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(first, second), 0xD8);
    __m256i rest = _mm256_xor_si256(odd(alpha_red), _mm256_set1_epi16(255)), old = LOAD(under + done);
    // These multiplications widen a channel to eight bits by repeating its top bits.
    __m256i red = _mm256_mulhi_epu16(_mm256_and_si256(old, _mm256_set1_epi16((short)0xF800)), _mm256_set1_epi16(264));
    __m256i green = _mm256_mulhi_epu16(_mm256_and_si256(old, _mm256_set1_epi16(0x07E0)), _mm256_set1_epi16(8320));
    __m256i blue = _mm256_mulhi_epu16(_mm256_slli_epi16(old, 11), _mm256_set1_epi16(264));
    red = _mm256_add_epi16(even(alpha_red), product(red, rest));
    green = _mm256_add_epi16(odd(green_blue), product(green, rest));
    blue = _mm256_add_epi16(even(green_blue), product(blue, rest));
    red = _mm256_slli_epi16(_mm256_srli_epi16(red, 3), 11);
    green = _mm256_slli_epi16(_mm256_srli_epi16(green, 2), 5);
    STORE(target + done, _mm256_or_si256(_mm256_or_si256(red, green), _mm256_srli_epi16(blue, 3)));
  }
  return done;
}
#else
bool kn_has_avx2(void) { return false; }
long kn_avx2_over(uint32_t *target, const uint32_t *source, long count) { return 0; }
long kn_avx2_faded(uint32_t *target, const uint32_t *source, uint8_t opacity, long count) { return 0; }
long kn_avx2_masked(uint32_t *target, long stride, uint32_t color, const uint8_t *mask, long mask_stride, long count,
                         long rows) { return 0; }
long kn_avx2_over_565(uint16_t *target, const uint16_t *under, const uint32_t *source, long count) { return 0; }
#endif
