// libjpeg asks its memory manager for a few rows of blocks at a time. This stands in for that part of the manager:
// it unpacks the rows that are asked for into a window, and packs them again at the next request.
#include "coefficients.h"

#include <stdint.h>
#include <string.h>

// The coefficients kept are the top left SIDE by SIDE, which is all the detail that a quarter of the size can show.
enum { SIDE = 2 };

struct packed_block {
  // A bit for each coefficient that is not zero. A later scan cannot be read without knowing which those are.
  uint64_t nonzero;
  JCOEF coarse[SIDE][SIDE];
};

struct jvirt_barray_control {
  struct packed_block *blocks;
  JDIMENSION width;
  JBLOCKARRAY window;
  // The rows in the window that may have been written.
  JDIMENSION first_written;
  JDIMENSION written_count;
};

long kn_coefficient_bytes(j_decompress_ptr jpeg) {
  long blocks = 0;
  for (int index = 0; index < jpeg->num_components; index++) {
    blocks += (long)jpeg->comp_info[index].width_in_blocks * jpeg->comp_info[index].height_in_blocks;
  }
  return blocks * (long)sizeof(JBLOCK);
}

static void pack(const JCOEF *block, struct packed_block *packed) {
  uint64_t nonzero = 0;
  for (int index = 0; index < DCTSIZE2; index++) nonzero |= (uint64_t)(block[index] != 0) << index;
  packed->nonzero = nonzero;
  for (int y = 0; y < SIDE; y++) memcpy(packed->coarse[y], block + y * DCTSIZE, sizeof packed->coarse[y]);
}

// For reading a scan, a fine coefficient only has to be zero or not. For drawing, it is zero.
static void unpack(const struct packed_block *packed, JCOEF *block, boolean is_for_scan) {
  memset(block, 0, sizeof(JBLOCK));
  for (uint64_t rest = is_for_scan ? packed->nonzero : 0; rest; rest &= rest - 1) block[__builtin_ctzll(rest)] = 1;
  for (int y = 0; y < SIDE; y++) memcpy(block + y * DCTSIZE, packed->coarse[y], sizeof packed->coarse[y]);
}

static jvirt_barray_ptr make_array(j_common_ptr jpeg, int pool, boolean is_zeroed, JDIMENSION width, JDIMENSION height,
                                   JDIMENSION window_height) {
  size_t size = (size_t)width * height * sizeof(struct packed_block);
  jvirt_barray_ptr array = jpeg->mem->alloc_small(jpeg, pool, sizeof *array);
  *array = (struct jvirt_barray_control){.width = width};
  array->blocks = memset(jpeg->mem->alloc_large(jpeg, pool, size), 0, size);
  array->window = jpeg->mem->alloc_barray(jpeg, pool, width, window_height);
  return array;
}

static JBLOCKARRAY access_rows(j_common_ptr jpeg, jvirt_barray_ptr array, JDIMENSION first, JDIMENSION count,
                               boolean is_writable) {
  for (size_t row = 0; row < array->written_count; row++) {
    struct packed_block *packed = array->blocks + (array->first_written + row) * array->width;
    for (size_t x = 0; x < array->width; x++) pack(array->window[row][x], packed + x);
  }
  for (size_t row = 0; row < count; row++) {
    const struct packed_block *packed = array->blocks + (first + row) * array->width;
    for (size_t x = 0; x < array->width; x++) unpack(packed + x, array->window[row][x], is_writable);
  }
  array->first_written = first;
  array->written_count = is_writable ? count : 0;
  return array->window;
}

void kn_keep_coarse_coefficients(j_decompress_ptr jpeg) {
  jpeg->mem->request_virt_barray = make_array;
  jpeg->mem->access_virt_barray = access_rows;
  // Smoothing guesses at coefficients that have yet to come, and reads rows beyond the image's last.
  jpeg->do_block_smoothing = FALSE;
}
