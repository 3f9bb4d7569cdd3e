// Shows, moves and removes the banner while the app commits nothing.
//
// Our own commits block, ask for no event, and change only the buffer. One that did not block would get the app's next
// flip refused. There is one to show the copy and one to put the app's buffer back; in between it is redrawn in place.
#include "shim.h"

// An app that has not committed for this long is not about to.
static const micros QUIET = MILLISECONDS(50);
// An app that flips or reports damage may still draw on its front buffer now and then.
static const micros SLOW_RECOPY = MILLISECONDS(250);
// Buffers are kept this long, in case another banner follows.
static const micros LINGER = MILLISECONDS(5000);
static const micros REFUSAL_TIME = MILLISECONDS(5000);

void note_shown(struct output *output, struct buffer *copy) {
  output->shown = copy;
  output->rows_left = 0;
  output->stale = (rect){0};
  output->inked = copy ? ink_on(output, &output->frame) : (rect){0};
  if (copy) output->next_in_pool = (unsigned)(copy - output->pool + 1) % POOL_SIZE;
}

void refuse_copies(struct output *output) { output->refused_until = now() + REFUSAL_TIME; }

static bool send_dirty(int card, uint32_t framebuffer, rect area) {
  struct drm_clip_rect clip = {(uint16_t)area.x, (uint16_t)area.y, (uint16_t)(area.x + area.width),
                               (uint16_t)(area.y + area.height)};
  struct drm_mode_fb_dirty_cmd damage = {.fb_id = framebuffer, .num_clips = 1, .clips_ptr = ADDRESS(&clip)};
  return ask(card, DRM_IOCTL_MODE_DIRTYFB, &damage);
}

void mark_dirty(struct output *output, rect area) {
  if (output->needs_dirty && !is_empty(area)) send_dirty(output->card, output->shown->id, area);
}

static bool is_as_we_left_it(const struct output *output) {
  return framebuffer_on_plane(output) == (output->shown ? output->shown->id : output->frame.framebuffer);
}

static bool put_on_plane(const struct output *output, uint32_t framebuffer) {
  if (!output->properties.framebuffer) {
    struct drm_mode_set_plane placement = output->placement;
    placement.fb_id = framebuffer;
    return ask(output->card, DRM_IOCTL_MODE_SETPLANE, &placement);
  }
  const uint32_t one = 1;
  const uint64_t value = framebuffer;
  struct drm_mode_atomic change = {.count_objs = 1,
                                   .objs_ptr = ADDRESS(&output->plane),
                                   .count_props_ptr = ADDRESS(&one),
                                   .props_ptr = ADDRESS(&output->properties.framebuffer),
                                   .prop_values_ptr = ADDRESS(&value)};
  return ask(output->card, DRM_IOCTL_MODE_ATOMIC, &change);
}

void give_back(struct output *output, int milliseconds) {
  if (!output->shown) return;
  finish_copy(output, milliseconds);
  // Our commit would wait for the app's unfinished frame, and the app may have to call us to finish it.
  if (output->rows_left) return;
  if (!is_as_we_left_it(output) || put_on_plane(output, output->frame.framebuffer)) note_shown(output, NULL);
}

// Adds a buffer to the pool. The first write to each page is slow, so that is done here, without the lock. It also
// means that a copy which is late shows an earlier frame, and not black.
static void grow_pool(struct output *output, const struct buffer *like) {
  struct buffer *slot = output->pool;
  while (slot < output->pool + POOL_SIZE && slot->pixels) slot++;
  bool is_other_kind =
      slot > output->pool && (output->pool[0].width != like->width || output->pool[0].height != like->height ||
                              output->pool[0].fourcc != like->fourcc);
  if (is_other_kind) {
    give_back(output, 0);
    free_pool(output);
    slot = output->pool;
  }
  struct buffer source, copy;
  if (!map_framebuffer(output->card, like->id, &source) || !make_framebuffer(output->card, like, &copy)) {
    unmap(&source);
    refuse_copies(output);
    return;
  }
  // A driver that has no use for DIRTYFB refuses it.
  output->needs_dirty = send_dirty(output->card, copy.id, (rect){0, 0, 1, 1});
  rect area = output->frame.area;
  *slot = (struct buffer){.id = copy.id};
  unlock();
  copy_plainly(&copy, &source, area);
  unmap(&source);
  lock();
  // The app may have closed the card meanwhile, which empties the slot and removes the framebuffer.
  if (slot->id == copy.id) {
    *slot = copy;
  } else {
    unmap(&copy);
  }
}

static void show_copy(struct output *output) {
  if (!is_as_we_left_it(output)) {
    survey(output);
    return;
  }
  struct buffer *copy = &output->pool[output->next_in_pool];
  paint(output, copy, &output->frame, output->frame.area);
  if (put_on_plane(output, copy->id)) {
    note_shown(output, copy);
    return;
  }
  survey(output);
  if (output->report.state == KN_SHIM_ON) refuse_copies(output);
}

static void redraw_in_place(struct output *output, rect ink) {
  micros time = now();
  // An app that neither flips nor reports damage can only be drawing on its front buffer.
  bool draws_in_front = !output->has_flipped && !output->reports_damage;
  micros recopy_interval = draws_in_front ? output->report.period_micros / 2 : SLOW_RECOPY;
  // One that is flipping at every vblank takes the new banner with its next frame.
  bool is_flipping = output->has_flipped && time - output->last_commit < output->report.period_micros * 5 / 4;
  if (is_flipping || output->rows_left) return;
  rect changed = is_empty(ink) ? output->inked : output->stale;
  bool recopies = time - output->last_copy >= recopy_interval;
  paint(output, output->shown, &output->frame, recopies ? output->frame.area : changed);
  mark_dirty(output, overlap(changed, output->frame.area));
  output->inked = ink;
  output->stale = (rect){0};
}

static micros next_frame(const struct output *output) {
  return output->has_vblank ? next_vblank(output) : now() + output->report.period_micros;
}

static micros wind_down(struct output *output) {
  if (output->shown) {
    // This alone takes the banner away where the app is no longer master, and so cannot commit.
    redraw_in_place(output, (rect){0});
    bool is_master = output->report.state != KN_SHIM_NOT_MASTER;
    if (now() - output->last_commit > QUIET) give_back(output, 0);
    if (output->shown && now() - output->last_survey > SLOW_RECOPY) survey(output);
    output->last_used = now();
    return is_master ? next_frame(output) : output->last_used + SLOW_RECOPY;
  }
  if (output->channel >= 0 && now() <= output->banner_deadline) return output->banner_deadline + 1;
  if (now() < output->last_used + LINGER) return output->last_used + LINGER;
  free_buffers(output);
  return NEVER;
}

micros update_screen(struct output *output) {
  rect ink = ink_on(output, &output->frame);
  if (is_empty(ink) || output->report.state != KN_SHIM_ON) return wind_down(output);
  output->last_used = now();
  const struct buffer *source = source_of(output, &output->frame);
  bool may_copy = source && output->frame.framebuffer != output->closed_framebuffer && now() >= output->refused_until;
  if (may_copy && !pool_fits(output, source)) {
    grow_pool(output, source);
    return now();
  }
  if (may_copy && output->shown) {
    redraw_in_place(output, ink);
  } else if (may_copy && now() - output->last_commit > QUIET && is_drawn(source, &output->frame, 0)) {
    show_copy(output);
  }
  bool is_settled = output->shown && is_empty(output->stale) && (output->has_flipped || output->reports_damage);
  return is_settled ? now() + SLOW_RECOPY : next_frame(output);
}
