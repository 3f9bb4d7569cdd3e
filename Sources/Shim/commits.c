// The app's own commits. Only the buffer is swapped, in a copy of the arguments. If the kernel refuses that, the app's
// call is made as it came.
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <string.h>

#include "shim.h"

enum { MOST_VALUES = 512, MOST_CLIPS = 64 };

// What one commit does to one output.
struct swap {
  struct output *output;
  struct frame frame;
  // What is shown instead; null for the app's own buffer.
  struct buffer *copy;
  int32_t rows_left;
};

// Has the kernel wait for the app's drawing before it shows our buffer. An explicit fence stays in the commit.
static bool lend_fence(const struct buffer *source, const struct frame *frame, const struct buffer *copy) {
  if (frame->fence >= 0) return true;
  struct dma_buf_export_sync_file fence = {.flags = DMA_BUF_SYNC_READ};
  if (!ask(source->dmabuf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &fence)) return false;
  struct dma_buf_import_sync_file loan = {.flags = DMA_BUF_SYNC_WRITE, .fd = fence.fd};
  bool is_lent = ask(copy->dmabuf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &loan);
  close_file(fence.fd);
  return is_lent;
}

// Copying a whole frame inside the app's call would cost a busy app half its frames. So where the commit takes effect
// at a vblank, only the top quarter is copied now, and the copier does the rest ahead of the beam.
static void prepare(struct swap *swap, bool blocks) {
  struct output *output = swap->output;
  const struct frame *frame = &swap->frame;
  finish_copy(output, blocks ? -1 : 0);
  if (is_empty(ink_on(output, frame)) || now() < output->refused_until || output->rows_left) return;
  const struct buffer *source = source_of(output, frame);
  if (!source || !pool_fits(output, source)) return;
  struct buffer *copy = &output->pool[output->next_in_pool];
  rect first_part = frame->area;
  bool can_follow = !blocks && output->has_vblank && !output->needs_dirty;
  if (can_follow && is_drawn(source, frame, 0)) {
    first_part.height /= 4;
  } else if (can_follow && lend_fence(source, frame, copy)) {
    first_part.height = 0;
  } else if (!is_drawn(source, frame, blocks ? -1 : FENCE_PATIENCE_MILLISECONDS)) {
    return;
  }
  paint(output, copy, frame, first_part);
  swap->copy = copy;
  swap->rows_left = frame->area.height - first_part.height;
}

// Whether the commit that has just failed might work with the app's own buffer.
static bool may_be_our_fault(void) { return errno != EBUSY && errno != EINTR && errno != EAGAIN; }

// `is_swapped` says which of the two calls it was that succeeded.
static void record(const struct swap *swap, bool is_swapped) {
  struct output *output = swap->output;
  const struct frame *old = &output->frame;
  bool has_moved = swap->frame.framebuffer != old->framebuffer || swap->frame.area.y != old->area.y;
  if (has_moved) output->has_flipped = old->framebuffer && swap->frame.framebuffer;
  close_file(old->fence);
  output->frame = swap->frame;
  output->frame.fence = swap->frame.fence < 0 ? -1 : fcntl(swap->frame.fence, F_DUPFD_CLOEXEC, 3);
  output->closed_framebuffer = 0;
  output->last_commit = now();
  note_shown(output, is_swapped ? swap->copy : NULL);
  if (swap->copy && !is_swapped) refuse_copies(output);
  if (!output->shown) return;
  output->rows_left = swap->rows_left;
  if (output->rows_left) wake_copier();
}

// `framebuffer` is a field of `arguments`, which are a copy of the app's.
static int commit_legacy(struct swap swap, uint32_t request, void *arguments, uint32_t *framebuffer, bool blocks) {
  int card = swap.output->card;
  bool is_swapped = false;
  prepare(&swap, blocks);
  if (swap.copy) {
    *framebuffer = swap.copy->id;
    is_swapped = forward(card, request, arguments) == 0;
    *framebuffer = swap.frame.framebuffer;
    if (!is_swapped && !may_be_our_fault()) return -1;
  }
  if (!is_swapped && forward(card, request, arguments) != 0) return -1;
  record(&swap, is_swapped);
  return 0;
}

static struct output *find_output(int card, uint32_t crtc_or_plane) {
  FOR_EACH_OUTPUT(output) {
    if (output->card == card && (output->crtc == crtc_or_plane || output->plane == crtc_or_plane)) return output;
  }
  return NULL;
}

static int flip(struct output *output, struct drm_mode_crtc_page_flip *argument) {
  struct drm_mode_crtc_page_flip copy = *argument;
  struct swap swap = {.output = output, .frame = {copy.fb_id, output->frame.area, -1}};
  // A flip that does not wait for the vblank leaves no time to copy behind it.
  bool is_immediate = copy.flags & DRM_MODE_PAGE_FLIP_ASYNC;
  return commit_legacy(swap, DRM_IOCTL_MODE_PAGE_FLIP, &copy, &copy.fb_id, is_immediate);
}

static int set_crtc(struct output *output, struct drm_mode_crtc *argument) {
  struct drm_mode_crtc copy = *argument;
  struct drm_mode_set_plane placement = placement_on(output, &copy);
  // An id of -1 means the buffer that is there.
  uint32_t framebuffer = copy.fb_id == UINT32_MAX ? output->frame.framebuffer : copy.fb_id;
  if (copy.fb_id == UINT32_MAX && output->shown) copy.fb_id = framebuffer;
  struct swap swap = {.output = output, .frame = {copy.mode_valid ? framebuffer : 0, area_of(&placement), -1}};
  return commit_legacy(swap, DRM_IOCTL_MODE_SETCRTC, &copy, &copy.fb_id, true);
}

static int set_plane(struct output *output, struct drm_mode_set_plane *argument) {
  struct drm_mode_set_plane copy = *argument;
  struct swap swap = {.output = output, .frame = {copy.fb_id, area_of(&copy), -1}};
  return commit_legacy(swap, DRM_IOCTL_MODE_SETPLANE, &copy, &copy.fb_id, true);
}

// One output's part of an atomic commit, with the places of its values. A place is -1 if the commit has no such value.
struct atomic_swap {
  struct swap swap;
  int framebuffer_place, damage_place;
  uint32_t damage_blob;
};

// Of several values for one property, the last counts.
static struct atomic_swap read_atomic(struct output *output, const struct drm_mode_atomic *change, size_t *total) {
  struct atomic_swap found = {.swap = {.output = output, .frame = output->frame}, -1, -1, 0};
  struct frame *frame = &found.swap.frame;
  const struct plane_properties *ids = &output->properties;
  frame->fence = -1;
  size_t place = 0;
  for (uint32_t object = 0; object < change->count_objs; object++) {
    size_t end = place + POINTER(uint32_t, change->count_props_ptr)[object];
    if (POINTER(uint32_t, change->objs_ptr)[object] != output->plane) place = end;
    for (; place < end; place++) {
      uint32_t id = POINTER(uint32_t, change->props_ptr)[place];
      uint64_t value = POINTER(uint64_t, change->prop_values_ptr)[place];
      if (id == ids->framebuffer) {
        frame->framebuffer = (uint32_t)value;
        found.framebuffer_place = (int)place;
      }
      if (id == ids->damage && value) found.damage_place = (int)place;
      if (id == ids->fence) frame->fence = (int)value;
      if (id == ids->source_x) frame->area.x = whole_pixels(value);
      if (id == ids->source_y) frame->area.y = whole_pixels(value);
      if (id == ids->source_width) frame->area.width = whole_pixels(value);
      if (id == ids->source_height) frame->area.height = whole_pixels(value);
    }
  }
  *total = place;
  return found;
}

// The app's damage with the banner's added, also just after it has gone, or it would stay on a panel that keeps its
// own picture. A result of 0 stands for the whole buffer. The kernel refuses a clip that is empty.
static uint32_t add_banner_damage(const struct swap *swap, uint32_t blob) {
  const struct output *output = swap->output;
  rect area = joined(output->inked, swap->copy ? ink_on(output, &swap->frame) : (rect){0});
  if (is_empty(area)) return 0;
  struct drm_mode_rect clips[1 + MOST_CLIPS] = {{area.x, area.y, area.x + area.width, area.y + area.height}};
  struct drm_mode_get_blob old = {.blob_id = blob};
  if (!ask(output->card, DRM_IOCTL_MODE_GETPROPBLOB, &old) || old.length > MOST_CLIPS * sizeof *clips) return 0;
  old.data = ADDRESS(clips + 1);
  if (!ask(output->card, DRM_IOCTL_MODE_GETPROPBLOB, &old)) return 0;
  struct drm_mode_create_blob joint = {.data = ADDRESS(clips), .length = old.length + sizeof *clips};
  return ask(output->card, DRM_IOCTL_MODE_CREATEPROPBLOB, &joint) ? joint.blob_id : 0;
}

// Makes the call with our buffers and damage, and if need be with the app's buffers, damaged all over.
static int commit_swaps(int card, const struct drm_mode_atomic *change, size_t total, struct atomic_swap *swaps,
                        size_t count, bool *is_swapped) {
  uint64_t values[MOST_VALUES];
  struct drm_mode_atomic copy = *change;
  copy.prop_values_ptr = ADDRESS(values);
  memcpy(values, POINTER(uint64_t, change->prop_values_ptr), total * sizeof *values);
  for (struct atomic_swap *each = swaps; each < swaps + count; each++) {
    prepare(&each->swap, !(change->flags & DRM_MODE_ATOMIC_NONBLOCK) || (change->flags & DRM_MODE_PAGE_FLIP_ASYNC));
    if (each->swap.copy) {
      values[each->framebuffer_place] = each->swap.copy->id;
      *is_swapped = true;
    }
    if (each->damage_place < 0 || !(each->swap.copy || each->swap.output->shown)) continue;
    each->damage_blob = add_banner_damage(&each->swap, (uint32_t)values[each->damage_place]);
    values[each->damage_place] = each->damage_blob;
  }
  int result = forward(card, DRM_IOCTL_MODE_ATOMIC, &copy);
  if (result != 0 && may_be_our_fault()) {
    *is_swapped = false;
    for (size_t index = 0; index < count; index++) {
      values[swaps[index].framebuffer_place] = swaps[index].swap.frame.framebuffer;
      if (swaps[index].damage_blob) values[swaps[index].damage_place] = 0;
    }
    result = forward(card, DRM_IOCTL_MODE_ATOMIC, &copy);
  }
  int error = errno;
  for (size_t index = 0; index < count; index++) {
    struct drm_mode_destroy_blob blob = {swaps[index].damage_blob};
    if (blob.blob_id) ask(card, DRM_IOCTL_MODE_DESTROYPROPBLOB, &blob);
  }
  errno = error;
  return result;
}

static int commit_atomic(int card, struct drm_mode_atomic *change) {
  struct atomic_swap swaps[MOST_OUTPUTS];
  size_t count = 0;
  size_t total = 0;
  bool has_banner = false;
  bool has_arrays = change->objs_ptr && change->count_props_ptr && change->props_ptr && change->prop_values_ptr;
  FOR_EACH_OUTPUT(output) {
    if (output->card != card || !has_arrays) continue;
    // The app may have taken to atomic commits since its first.
    if (!output->properties.framebuffer) survey(output);
    struct atomic_swap found = read_atomic(output, change, &total);
    if (found.framebuffer_place >= 0) {
      swaps[count++] = found;
      has_banner = has_banner || output->shown || output->banner.pixels;
    } else if (memcmp(&found.swap.frame.area, &output->frame.area, sizeof(rect)) != 0) {
      // Our copy has only the part that showed.
      give_back(output, FENCE_PATIENCE_MILLISECONDS);
      output->frame.area = found.swap.frame.area;
    }
  }
  bool is_swapped = false;
  int result = has_banner && total <= MOST_VALUES ? commit_swaps(card, change, total, swaps, count, &is_swapped)
                                                  : forward(card, DRM_IOCTL_MODE_ATOMIC, change);
  for (size_t index = 0; result == 0 && index < count; index++) record(&swaps[index].swap, is_swapped);
  return result;
}

int commit(int card, uint32_t request, void *argument) {
  if (request == DRM_IOCTL_MODE_ATOMIC) return commit_atomic(card, argument);
  uint32_t object = request == DRM_IOCTL_MODE_SETCRTC    ? ((struct drm_mode_crtc *)argument)->crtc_id
                    : request == DRM_IOCTL_MODE_SETPLANE ? ((struct drm_mode_set_plane *)argument)->plane_id
                                                         : ((struct drm_mode_crtc_page_flip *)argument)->crtc_id;
  struct output *output = find_output(card, object);
  if (!output) return forward(card, request, argument);
  if (request == DRM_IOCTL_MODE_SETCRTC) return set_crtc(output, argument);
  return request == DRM_IOCTL_MODE_SETPLANE ? set_plane(output, argument) : flip(output, argument);
}

void note_placement(int card, uint32_t request, const void *argument) {
  if (request == DRM_IOCTL_MODE_SETPLANE) {
    const struct drm_mode_set_plane *placement = argument;
    struct output *output = find_output(card, placement->plane_id);
    if (!output) return;
    output->placement = *placement;
    output->is_placed_by_app = true;
    output->frame.area = area_of(placement);
  } else if (request == DRM_IOCTL_MODE_SETCRTC) {
    const struct drm_mode_crtc *crtc = argument;
    struct output *output = find_output(card, crtc->crtc_id);
    if (!output) {
      find_outputs(card);
      return;
    }
    output->is_placed_by_app = false;
    output->placement = placement_on(output, crtc);
  }
}

// The app's call is made too, for its result. While its buffer is on no plane, it does nothing else.
int pass_damage(int card, struct drm_mode_fb_dirty_cmd *damage) {
  if (forward(card, DRM_IOCTL_MODE_DIRTYFB, damage) != 0) return -1;
  FOR_EACH_OUTPUT(output) {
    if (output->card != card || output->frame.framebuffer != damage->fb_id) continue;
    output->reports_damage = true;
    if (!output->shown) continue;
    rect area = damage->num_clips ? (rect){0} : output->frame.area;
    for (uint32_t index = 0; index < damage->num_clips; index++) {
      struct drm_clip_rect clip = POINTER(struct drm_clip_rect, damage->clips_ptr)[index];
      area = joined(area, (rect){clip.x1, clip.y1, clip.x2 - clip.x1, clip.y2 - clip.y1});
    }
    area = overlap(area, output->frame.area);
    paint(output, output->shown, &output->frame, area);
    output->inked = joined(output->inked, ink_on(output, &output->frame));
    mark_dirty(output, area);
  }
  return 0;
}
