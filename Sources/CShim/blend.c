// Source-over, four pixels at a time. The compiler makes SSE2 or NEON of these vectors.
#include <string.h>

#include "CShim.h"

enum { LANES = 4 };
typedef uint32_t pixels __attribute__((vector_size(16)));
typedef uint16_t channels __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));
typedef uint16_t narrow_pixels __attribute__((vector_size(8)));

#define INLINE static inline __attribute__((always_inline))

INLINE bool is_zero(pixels value) { return (((halves)value)[0] | ((halves)value)[1]) == 0; }

// first * second / 255 in each 16-bit lane, rounded.
INLINE pixels product(pixels first, pixels second) {
  channels sum = (channels)first * (channels)second + 128;
  return (pixels)((sum + (sum >> 8)) >> 8);
}

INLINE pixels over(pixels top, pixels under) {
  if (is_zero(top)) return under;
  pixels rest = ~top >> 24;
  if (is_zero(rest)) return top;
  rest |= rest << 16;
  pixels even = product(under & 0x00FF00FF, rest);
  pixels odd = product(under >> 8 & 0x00FF00FF, rest);
  return top + (even | odd << 8);
}

INLINE pixels swap_red_and_blue(pixels value) {
  return (value & 0xFF00FF00) | (value >> 16 & 0xFF) | (value & 0xFF) << 16;
}

// A channel is widened by repeating its top bits.
INLINE pixels widen(narrow_pixels narrow) {
  pixels value = __builtin_convertvector(narrow, pixels);
  pixels high = (value & 0xF800) << 8 | (value & 0x07E0) << 5 | (value & 0x001F) << 3;
  return high | (high >> 5 & 0x070007) | (high >> 6 & 0x000300);
}

INLINE narrow_pixels narrow(pixels value) {
  return __builtin_convertvector((value >> 8 & 0xF800) | (value >> 5 & 0x07E0) | (value >> 3 & 0x001F), narrow_pixels);
}

// Does `count` pixels, which is LANES at most.
INLINE void blend_group(enum kn_shim_format format, char *target, const char *under, const uint32_t *banner,
                        size_t count) {
  pixels top = {0};
  memcpy(&top, banner, count * 4);
  if (format == KN_SHIM_RGB565) {
    narrow_pixels group = {0};
    memcpy(&group, under, count * 2);
    group = narrow(over(top, widen(group)));
    memcpy(target, &group, count * 2);
  } else {
    pixels group = {0};
    memcpy(&group, under, count * 4);
    group = over(format == KN_SHIM_XBGR8888 ? swap_red_and_blue(top) : top, group);
    memcpy(target, &group, count * 4);
  }
}

void kn_shim_blend(enum kn_shim_format format, void *target, const void *under, const uint32_t *banner, size_t count) {
  size_t bytes = format == KN_SHIM_RGB565 ? 2 : 4;
  size_t done = 0;
  for (; done + LANES <= count; done += LANES) {
    blend_group(format, (char *)target + done * bytes, (const char *)under + done * bytes, banner + done, LANES);
  }
  blend_group(format, (char *)target + done * bytes, (const char *)under + done * bytes, banner + done, count - done);
}
