// Copies the app's frame, with the banner over it. The copy may be on screen, so each pixel is written once, with its
// final value, from the top down.
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>

#include "shim.h"

bool is_empty(rect area) { return area.width <= 0 || area.height <= 0; }

rect overlap(rect first, rect second) {
  int32_t left = MAX(first.x, second.x);
  int32_t top = MAX(first.y, second.y);
  int32_t right = MIN(first.x + first.width, second.x + second.width);
  int32_t bottom = MIN(first.y + first.height, second.y + second.height);
  return left < right && top < bottom ? (rect){left, top, right - left, bottom - top} : (rect){0};
}

rect joined(rect first, rect second) {
  if (is_empty(first)) return second;
  if (is_empty(second)) return first;
  int32_t left = MIN(first.x, second.x);
  int32_t top = MIN(first.y, second.y);
  int32_t right = MAX(first.x + first.width, second.x + second.width);
  int32_t bottom = MAX(first.y + first.height, second.y + second.height);
  return (rect){left, top, right - left, bottom - top};
}

rect ink_on(const struct output *output, const struct frame *frame) {
  const struct kn_shim_banner *banner = &output->banner;
  bool fits = banner->width == frame->area.width && banner->height == frame->area.height;
  if (!banner->pixels || !fits || now() > output->banner_deadline) return (rect){0};
  return (rect){frame->area.x + banner->ink.x, frame->area.y + banner->ink.y, banner->ink.width, banner->ink.height};
}

static char *pixel_at(const struct buffer *buffer, int32_t x, int32_t y) {
  return buffer->pixels + (size_t)y * buffer->pitch + (size_t)x * pixel_size(buffer);
}

static void copy_span(struct buffer *target, const struct buffer *source, int32_t left, int32_t right, int32_t y) {
  memcpy(pixel_at(target, left, y), pixel_at(source, left, y), (size_t)(right - left) * pixel_size(source));
}

// Where the processor caches a buffer, the driver must be told when access starts and ends.
static void bracket(const struct buffer *target, const struct buffer *source, uint64_t edge) {
  ask(source->dmabuf, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){edge | DMA_BUF_SYNC_READ});
  ask(target->dmabuf, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){edge | DMA_BUF_SYNC_WRITE});
}

void copy_plainly(struct buffer *target, const struct buffer *source, rect area) {
  bracket(target, source, DMA_BUF_SYNC_START);
  for (int32_t y = area.y; y < area.y + area.height; y++) copy_span(target, source, area.x, area.x + area.width, y);
  bracket(target, source, DMA_BUF_SYNC_END);
}

// Keeps a running mean of what a whole frame takes. Small copies say little about that.
static void time_copy(struct output *output, micros start, rect area, const struct frame *frame) {
  if (area.width < frame->area.width || area.height < frame->area.height / 2) return;
  output->last_copy = now();
  micros whole = (output->last_copy - start) * frame->area.height / area.height;
  output->copy_time = output->copy_time ? (7 * output->copy_time + whole) / 8 : whole;
}

void paint(struct output *output, struct buffer *target, const struct frame *frame, rect area) {
  const struct buffer *source = source_of(output, frame);
  area = overlap(area, frame->area);
  if (!source || !pool_fits(output, source) || is_empty(area)) return;
  rect ink = overlap(ink_on(output, frame), area);
  micros start = now();
  bracket(target, source, DMA_BUF_SYNC_START);
  for (int32_t y = area.y; y < area.y + area.height; y++) {
    if (y < ink.y || y >= ink.y + ink.height) {
      copy_span(target, source, area.x, area.x + area.width, y);
      continue;
    }
    const uint32_t *row = output->banner.pixels + (size_t)(y - frame->area.y) * (size_t)output->banner.width;
    copy_span(target, source, area.x, ink.x, y);
    kn_shim_blend(source->format, pixel_at(target, ink.x, y), pixel_at(source, ink.x, y), row + (ink.x - frame->area.x),
                  (size_t)ink.width);
    copy_span(target, source, ink.x + ink.width, area.x + area.width, y);
  }
  bracket(target, source, DMA_BUF_SYNC_END);
  time_copy(output, start, area, frame);
}

void finish_copy(struct output *output, int milliseconds) {
  if (!output->rows_left) return;
  const struct frame *frame = &output->frame;
  const struct buffer *source = source_of(output, frame);
  if (source && !is_drawn(source, frame, milliseconds)) return;
  rect rest = frame->area;
  rest.y += rest.height - output->rows_left;
  rest.height = output->rows_left;
  paint(output, output->shown, frame, rest);
  output->inked = joined(output->inked, ink_on(output, frame));
  output->rows_left = 0;
}

// The app may have to call us again before it can finish its frame, so its fence is waited for without the lock.
static bool wait_for_unfinished_frames(void) {
  struct pollfd fences[MOST_OUTPUTS];
  nfds_t count = 0;
  FOR_EACH_OUTPUT(output) {
    const struct buffer *source = output->rows_left ? source_of(output, &output->frame) : NULL;
    if (!source) continue;
    int fence = output->frame.fence >= 0 ? output->frame.fence : source->dmabuf;
    fences[count++] = (struct pollfd){.fd = fcntl(fence, F_DUPFD_CLOEXEC, 3), .events = POLLIN};
  }
  if (count == 0) return false;
  unlock();
  // Not for long, as another output may have work by now.
  poll(fences, count, 4);
  while (count > 0) close_file(fences[--count].fd);
  lock();
  return true;
}

void *run_copier(void *unused) {
  lock();
  for (;;) {
    FOR_EACH_OUTPUT(output) finish_copy(output, 0);
    if (!wait_for_unfinished_frames()) wait_for_copy_work();
  }
  return unused;
}
