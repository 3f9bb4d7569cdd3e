// What the daemon and the shim say to each other, and the parts of the shim that need no card.
//
// The shim connects to the socket `shim` in the runtime directory. To show banners on an output, the daemon sends
// KN_SHIM_OPEN there, with one end of a new socket pair: the channel. It sends KN_SHIM_FRAME on the channel, and the
// shim answers the opening and each frame with a report. Closing the channel takes the banner away.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { KN_SHIM_VERSION = 1, KN_SHIM_LONGEST_SIDE = 8192 };

struct kn_shim_rect {
  int32_t x, y, width, height;
};

enum kn_shim_verb {
  KN_SHIM_OPEN = 1,
  // The app's user may not attach.
  KN_SHIM_REFUSE,
  KN_SHIM_FRAME,
};

// From the daemon.
struct kn_shim_message {
  uint32_t version;
  uint32_t verb;
  // For KN_SHIM_OPEN: the card's number, and the connector's type << 16 | its number, or 0 for the first that is lit.
  int32_t card, connector;
  // For KN_SHIM_FRAME. The pixels are premultiplied ARGB rows in a sealed memfd, which comes with the first frame that
  // has any ink. `ink` holds every pixel that is not clear, and `damage` those that differ from the last frame.
  int32_t width, height;
  struct kn_shim_rect ink, damage;
};

enum kn_shim_state {
  KN_SHIM_ON = 1,
  KN_SHIM_NO_OUTPUT,
  KN_SHIM_DARK,
  KN_SHIM_NOT_MASTER,
  // The app's buffer is tiled, compressed, mirrored, not RGB, or cannot be mapped.
  KN_SHIM_UNREADABLE,
  // The driver gives no buffers for a copy, or will not show one.
  KN_SHIM_NO_COPY,
};

// From the shim.
struct kn_shim_report {
  uint32_t version;
  uint32_t state;
  int32_t connector;
  // Of the part of the app's buffer that shows.
  int32_t width, height;
  int32_t period_micros;
  // In quarter turns clockwise: how a picture must be turned for the panel, and how the plane turns the buffer.
  int32_t panel_turns, plane_turns;
  // What copying one whole frame has taken of late; 0 before the first.
  int32_t copy_micros;
};

// The shim's own copy of the daemon's pixels, so that the daemon cannot change or shrink what is being blended.
struct kn_shim_banner {
  // Null while there is no banner. Then there is no `spare` either, and `file` is not open.
  uint32_t *pixels;
  // The frame before, which the next one is read into.
  uint32_t *spare;
  int file;
  int32_t width, height;
  struct kn_shim_rect ink;
  // Where `spare` differs from `pixels`.
  struct kn_shim_rect last_damage;
};

// Whether these bytes are a message of this version. If so, it is copied to `message`.
bool kn_shim_read(struct kn_shim_message *message, const void *bytes, size_t size);
// A frame is taken in three steps, so that the slow one needs no lock. Each follows only if the one before succeeded.
// The first checks it, and owns `file` unless that is -1. If anything is wrong, it drops the banner and returns false.
bool kn_shim_accept_frame(struct kn_shim_banner *banner, const struct kn_shim_message *frame, int file);
// The second writes only to the spare pixels, so the banner may be blended meanwhile.
bool kn_shim_fetch_frame(const struct kn_shim_banner *banner, const struct kn_shim_message *frame);
// The third makes those the banner's pixels.
void kn_shim_show_frame(struct kn_shim_banner *banner, const struct kn_shim_message *frame);
void kn_shim_drop(struct kn_shim_banner *banner);

enum kn_shim_format { KN_SHIM_XRGB8888, KN_SHIM_XBGR8888, KN_SHIM_RGB565 };

// Writes `banner` over `under` to `target`. Each pixel is read once and written once, as both may be video memory.
void kn_shim_blend(enum kn_shim_format format, void *target, const void *under, const uint32_t *banner, size_t count);

#pragma GCC visibility pop
