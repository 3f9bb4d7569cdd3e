// Reads the daemon's messages, and trusts none of them.
#define _GNU_SOURCE
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "CShim.h"

static size_t byte_count(int32_t width, int32_t height) { return (size_t)width * (size_t)height * sizeof(uint32_t); }

static bool is_side(int32_t side) { return side > 0 && side <= KN_SHIM_LONGEST_SIDE; }

static bool is_span(int32_t start, int32_t length, int32_t side) {
  return start >= 0 && start <= side && length >= 0 && length <= side - start;
}

static bool is_within(struct kn_shim_rect rect, const struct kn_shim_message *frame) {
  return is_span(rect.x, rect.width, frame->width) && is_span(rect.y, rect.height, frame->height);
}

// Only files in memory have seals, so reading one cannot block.
static bool is_sealed(int file, size_t size) {
  int seals = fcntl(file, F_GET_SEALS);
  struct stat status;
  return seals >= 0 && (seals & F_SEAL_SHRINK) && fstat(file, &status) == 0 && (size_t)status.st_size >= size;
}

// Pages that no banner has covered cost nothing.
static uint32_t *make_pixels(size_t size) {
  void *pixels = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pixels == MAP_FAILED ? NULL : pixels;
}

static bool take_file(struct kn_shim_banner *banner, const struct kn_shim_message *frame, int file) {
  size_t size = byte_count(frame->width, frame->height);
  if (!is_sealed(file, size)) return false;
  uint32_t *pixels = make_pixels(size);
  if (!pixels) return false;
  uint32_t *spare = make_pixels(size);
  if (!spare) {
    munmap(pixels, size);
    return false;
  }
  kn_shim_drop(banner);
  *banner = (struct kn_shim_banner){
      .pixels = pixels, .spare = spare, .file = file, .width = frame->width, .height = frame->height};
  return true;
}

// The file is read and not mapped, since a page that the kernel cannot supply would then kill the app.
static bool read_rows(const struct kn_shim_banner *banner, int32_t top, int32_t bottom) {
  size_t offset = byte_count(banner->width, top);
  size_t size = byte_count(banner->width, bottom - top);
  return pread(banner->file, (char *)banner->spare + offset, size, (off_t)offset) == (ssize_t)size;
}

bool kn_shim_read(struct kn_shim_message *message, const void *bytes, size_t size) {
  if (size != sizeof *message) return false;
  memcpy(message, bytes, size);
  return message->version == KN_SHIM_VERSION;
}

bool kn_shim_accept_frame(struct kn_shim_banner *banner, const struct kn_shim_message *frame, int file) {
  bool is_good = frame->verb == KN_SHIM_FRAME && is_side(frame->width) && is_side(frame->height) &&
                 is_within(frame->ink, frame) && is_within(frame->damage, frame);
  bool has_ink = frame->ink.width > 0 && frame->ink.height > 0;
  if (file >= 0) {
    is_good = is_good && take_file(banner, frame, file);
    if (!is_good) close(file);
  }
  if (is_good && has_ink) is_good = banner->pixels && banner->width == frame->width && banner->height == frame->height;
  if (!is_good || !has_ink) kn_shim_drop(banner);
  return is_good;
}

// The spare pixels are two frames old, so they need the damage of both.
bool kn_shim_fetch_frame(const struct kn_shim_banner *banner, const struct kn_shim_message *frame) {
  if (!banner->pixels) return true;
  struct kn_shim_rect older = banner->last_damage.height ? banner->last_damage : frame->damage;
  struct kn_shim_rect newer = frame->damage.height ? frame->damage : older;
  return read_rows(banner, MIN(older.y, newer.y), MAX(older.y + older.height, newer.y + newer.height));
}

void kn_shim_show_frame(struct kn_shim_banner *banner, const struct kn_shim_message *frame) {
  if (!banner->pixels) return;
  uint32_t *fetched = banner->spare;
  banner->spare = banner->pixels;
  banner->pixels = fetched;
  banner->ink = frame->ink;
  banner->last_damage = frame->damage;
}

void kn_shim_drop(struct kn_shim_banner *banner) {
  if (banner->pixels) {
    munmap(banner->pixels, byte_count(banner->width, banner->height));
    munmap(banner->spare, byte_count(banner->width, banner->height));
    close(banner->file);
  }
  *banner = (struct kn_shim_banner){0};
}
