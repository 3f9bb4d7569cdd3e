// libpng and libjpeg report errors with longjmp, which must not cross a Swift frame. These shims contain it.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct kn_image_sink {
  void *context;
  // Called first, with the image's own size. Returns the least that the longer side may be reduced to, or 0 to stop.
  long (*inspect)(void *context, long width, long height, const uint8_t *exif, long exif_size);
  // Called next, with the size at which the pixels will come.
  void (*begin)(void *context, long width, long height);
  // `count` straight RGBA pixels of row `y`, at x, x + step, and so on. Rows may come in any order.
  void (*pixels)(void *context, const uint8_t *rgba, long count, long x, long step, long y);
  char error[200];
} kn_image_sink;

bool kn_decode_png(FILE *file, kn_image_sink *sink);
bool kn_decode_jpeg(FILE *file, kn_image_sink *sink);
// Writes straight RGBA to `file`.
bool kn_encode_png(FILE *file, const uint8_t *rgba, long width, long height);
