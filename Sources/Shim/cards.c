// Which cards the app commits on, and their outputs. The app's descriptor is used as it is: a copy would keep the app
// master after it had closed its own, and a change of client capabilities would change what the app sees.
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "shim.h"

enum { DRM_MAJOR = 226, MOST_CRTCS = 32 };

struct output outputs[MOST_OUTPUTS];

// Every `close` in the process reads `fd`, with no lock.
static struct {
  atomic_bool is_used;
  atomic_int fd;
  int number;
} cards[MOST_CARDS];

static int slot_of(int fd) {
  for (int slot = 0; slot < MOST_CARDS; slot++) {
    if (cards[slot].is_used && cards[slot].fd == fd) return slot;
  }
  return -1;
}

bool is_known_card(int fd) { return slot_of(fd) >= 0; }

// -1 if the descriptor is not a card's.
static int card_number(int fd) {
  struct stat status;
  bool is_card = fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) && major(status.st_rdev) == DRM_MAJOR;
  return is_card ? (int)minor(status.st_rdev) : -1;
}

void adopt_card(int fd) {
  int number = card_number(fd);
  if (number < 0) return;
  for (int slot = 0; slot < MOST_CARDS; slot++) {
    if (cards[slot].is_used && cards[slot].number == number) forget_card(cards[slot].fd);
  }
  for (int slot = 0; slot < MOST_CARDS; slot++) {
    if (cards[slot].is_used) continue;
    cards[slot].fd = fd;
    cards[slot].number = number;
    cards[slot].is_used = true;
    find_outputs(fd);
    return;
  }
}

void forget_card(int fd) {
  FOR_EACH_OUTPUT(output) {
    if (output->card != fd) continue;
    close_channel(output);
    give_back(output, FENCE_PATIENCE_MILLISECONDS);
    free_buffers(output);
    close_file(output->frame.fence);
    *output = (struct output){0};
  }
  int slot = slot_of(fd);
  if (slot >= 0) cards[slot].is_used = false;
}

static void add_output(int card, uint32_t crtc, uint32_t crtc_index) {
  FOR_EACH_OUTPUT(known) {
    if (known->card == card && known->crtc == crtc) return;
  }
  for (struct output *output = outputs; output < outputs + MOST_OUTPUTS; output++) {
    if (output->crtc) continue;
    *output = (struct output){.crtc = crtc,
                              .crtc_index = crtc_index,
                              .card = card,
                              .card_number = cards[slot_of(card)].number,
                              .frame.fence = -1,
                              .last_commit = now(),
                              .channel = -1,
                              .answer_at = NEVER};
    if (find_plane(output)) {
      survey(output);
    } else {
      *output = (struct output){0};
    }
    return;
  }
}

void find_outputs(int card) {
  uint32_t crtcs[MOST_CRTCS];
  struct drm_mode_card_res resources = {.crtc_id_ptr = ADDRESS(crtcs), .count_crtcs = MOST_CRTCS};
  if (!ask(card, DRM_IOCTL_MODE_GETRESOURCES, &resources)) return;
  for (uint32_t index = 0; index < resources.count_crtcs && index < MOST_CRTCS; index++) {
    struct drm_mode_crtc crtc = {.crtc_id = crtcs[index]};
    if (ask(card, DRM_IOCTL_MODE_GETCRTC, &crtc) && crtc.mode_valid) add_output(card, crtcs[index], index);
  }
}

void find_all_outputs(void) {
  for (int slot = 0; slot < MOST_CARDS; slot++) {
    if (!cards[slot].is_used) continue;
    // `dup2` and `close_range` end a descriptor without `close`.
    if (card_number(cards[slot].fd) == cards[slot].number) {
      find_outputs(cards[slot].fd);
    } else {
      forget_card(cards[slot].fd);
    }
  }
}
