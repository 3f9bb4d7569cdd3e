// The library that `kiosk-notify run` preloads into a KMS app. While a banner shows, it puts a blended copy of the
// app's frame on the primary plane. docs/architecture.md gives its rules.
//
//   wrappers.c  ioctl and close, the only symbols that are exported
//   cards.c     which cards and outputs the app drives       survey.c  asking the kernel about one output
//   commits.c   the app's commits, with the buffer swapped   screen.c  our own commits, while the app is still
//   buffers.c   mapping the app's buffers, and making ours   painter.c copying and blending
//   service.c   the thread that talks to the daemon
//
// One lock guards all that the threads share. Each function here needs it held, unless it says otherwise.
#pragma once
#include <drm.h>
#include <drm_mode.h>

#include "CShim.h"

#pragma GCC visibility push(hidden)

// Times are microseconds on the monotonic clock.
typedef int64_t micros;
#define MILLISECONDS(count) ((micros)(count)*1000)
#define NEVER INT64_MAX

#define POINTER(type, address) ((type *)(uintptr_t)(address))
#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))

typedef struct kn_shim_rect rect;

enum { MOST_CARDS = 4, MOST_OUTPUTS = 8, MOST_SOURCES = 8, POOL_SIZE = 3 };
// How long a call of the app's that must not block may still wait for the app's drawing.
enum { FENCE_PATIENCE_MILLISECONDS = 100 };

// A framebuffer that is mapped. One of the app's that cannot be read has an id and no pixels.
struct buffer {
  uint32_t id;
  uint32_t fourcc;
  enum kn_shim_format format;
  int32_t width, height;
  size_t pitch;
  char *pixels;
  void *mapping;
  size_t mapping_size;
  int dmabuf;
};

// What the app has asked a primary plane to show.
struct frame {
  uint32_t framebuffer;
  // The part of the buffer that shows.
  rect area;
  // Readable once the buffer is drawn; -1 if the dma-buf says so instead.
  int fence;
};

// The ids of a plane's properties. They are 0 unless the app uses atomic commits.
struct plane_properties {
  uint32_t framebuffer, fence, damage, source_x, source_y, source_width, source_height;
};

struct output {
  // 0 if this slot is free.
  uint32_t crtc;
  int card;
  int card_number;
  uint32_t crtc_index, plane;
  struct plane_properties properties;
  // Where the plane is, for an app that does not use atomic commits.
  struct drm_mode_set_plane placement;
  bool is_placed_by_app;
  bool has_vblank;
  struct kn_shim_report report;
  micros last_survey;

  // The app. The fence of its frame is our own copy.
  struct frame frame;
  micros last_commit;
  bool has_flipped, reports_damage;
  // A framebuffer that the app has closed lasts only while it is on the plane, so it is never swapped.
  uint32_t closed_framebuffer;
  struct buffer sources[MOST_SOURCES];
  unsigned oldest_source;

  // Our copies.
  struct buffer pool[POOL_SIZE];
  unsigned next_in_pool;
  // The driver shows a buffer's changes only when it is told of them.
  bool needs_dirty;
  micros refused_until;
  // The copy on the plane; null while the app's own buffer is.
  struct buffer *shown;
  // How many rows of `shown` have yet to be copied.
  int32_t rows_left;
  // The part of `shown` that has a banner on it, and the part where that is out of date.
  rect inked, stale;
  micros last_copy, last_used, copy_time;

  // The daemon. The channel is -1 unless it has opened this output.
  int channel;
  struct kn_shim_banner banner;
  micros banner_deadline;
  // When the last frame is answered, which is what paces the daemon.
  micros answer_at;
};

extern struct output outputs[MOST_OUTPUTS];

#define FOR_EACH_OUTPUT(name)                                                \
  for (struct output *name = outputs; name < outputs + MOST_OUTPUTS; name++) \
    if (name->crtc)

static inline size_t pixel_size(const struct buffer *buffer) { return buffer->format == KN_SHIM_RGB565 ? 2 : 4; }

// A plane's source is given in 16.16 fixed point.
static inline int32_t whole_pixels(uint64_t fixed) { return (int32_t)(fixed >> 16 & 0xFFFF); }

static inline rect area_of(const struct drm_mode_set_plane *placement) {
  return (rect){whole_pixels(placement->src_x), whole_pixels(placement->src_y), whole_pixels(placement->src_w),
                whole_pixels(placement->src_h)};
}

// wrappers.c. These need no lock.
void lock(void);
void unlock(void);
// Lets go of the lock until `wake_copier` is called.
void wait_for_copy_work(void);
void wake_copier(void);
// The app's own call, made once.
int forward(int fd, unsigned long request, void *argument);
// A call of ours, which is repeated if it is interrupted.
bool ask(int fd, unsigned long request, void *argument);
void close_file(int fd);
micros now(void);

// cards.c
bool is_known_card(int fd);  // Needs no lock.
void adopt_card(int fd);
void forget_card(int fd);
void find_outputs(int card);
void find_all_outputs(void);

// survey.c
bool find_plane(struct output *output);
uint32_t framebuffer_on_plane(const struct output *output);
// Where SETCRTC puts the primary plane.
struct drm_mode_set_plane placement_on(const struct output *output, const struct drm_mode_crtc *crtc);
void survey(struct output *output);
micros next_vblank(const struct output *output);

// buffers.c
bool map_framebuffer(int card, uint32_t id, struct buffer *buffer);
bool make_framebuffer(int card, const struct buffer *like, struct buffer *buffer);
void unmap(struct buffer *buffer);
// The buffer of the frame, if all that shows of it can be read.
struct buffer *source_of(struct output *output, const struct frame *frame);
void forget_source(struct output *output, uint32_t id);
// Waits until the app has drawn the frame, for `milliseconds` or with -1 for ever.
bool is_drawn(const struct buffer *source, const struct frame *frame, int milliseconds);
bool pool_fits(const struct output *output, const struct buffer *source);
void free_pool(struct output *output);
void free_buffers(struct output *output);

// painter.c
bool is_empty(rect area);
rect overlap(rect first, rect second);
rect joined(rect first, rect second);
// Where the banner is on this frame's buffer; empty if there is none to show.
rect ink_on(const struct output *output, const struct frame *frame);
// Copies `area` as it is. Needs no lock.
void copy_plainly(struct buffer *target, const struct buffer *source, rect area);
// Copies `area` of the frame, with the banner over it.
void paint(struct output *output, struct buffer *target, const struct frame *frame, rect area);
// Copies the rest of `shown`, if the app has drawn it within `milliseconds`.
void finish_copy(struct output *output, int milliseconds);
void *run_copier(void *unused);  // Takes the lock itself.

// screen.c
void note_shown(struct output *output, struct buffer *copy);
void refuse_copies(struct output *output);
void mark_dirty(struct output *output, rect area);
// Puts the app's own buffer back on the plane, if the app has drawn it within `milliseconds`.
void give_back(struct output *output, int milliseconds);
// Does what is due, and returns when to come back. It may let go of the lock.
micros update_screen(struct output *output);

// commits.c
int commit(int card, uint32_t request, void *argument);
// Notes where a commit that is not atomic has put a primary plane, which the kernel does not tell.
void note_placement(int card, uint32_t request, const void *argument);
int pass_damage(int card, struct drm_mode_fb_dirty_cmd *damage);

// service.c
void start_service(void);
void close_channel(struct output *output);

#pragma GCC visibility pop
