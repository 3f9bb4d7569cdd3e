// Asks the kernel how an output stands. It changes nothing, and makes no connector probe.
#include <errno.h>
#include <string.h>

#include "shim.h"

enum { MOST_PROPERTIES = 64, MOST_OBJECTS = 128, PRIMARY_PLANE = 1, WRITEBACK_CONNECTOR = 18 };

struct property {
  // 0 if the object has none of that name, or the app may not see it.
  uint32_t id;
  uint64_t value;
};

static void read_properties(int card, uint32_t object, const char *const *names, struct property *found, size_t count) {
  uint32_t ids[MOST_PROPERTIES];
  uint64_t values[MOST_PROPERTIES];
  struct drm_mode_obj_get_properties list = {
      .props_ptr = ADDRESS(ids), .prop_values_ptr = ADDRESS(values), .count_props = MOST_PROPERTIES, .obj_id = object};
  memset(found, 0, count * sizeof *found);
  if (!ask(card, DRM_IOCTL_MODE_OBJ_GETPROPERTIES, &list)) return;
  for (uint32_t index = 0; index < list.count_props && index < MOST_PROPERTIES; index++) {
    struct drm_mode_get_property property = {.prop_id = ids[index]};
    if (!ask(card, DRM_IOCTL_MODE_GETPROPERTY, &property)) continue;
    for (size_t name = 0; name < count; name++) {
      if (strcmp(property.name, names[name]) == 0) found[name] = (struct property){ids[index], values[index]};
    }
  }
}

static bool take_if_primary(struct output *output, uint32_t id) {
  struct drm_mode_get_plane plane = {.plane_id = id};
  if (!ask(output->card, DRM_IOCTL_MODE_GETPLANE, &plane) || plane.crtc_id != output->crtc) return false;
  struct property type;
  read_properties(output->card, id, (const char *[]){"type"}, &type, 1);
  if (type.value != PRIMARY_PLANE) return false;
  output->plane = id;
  return true;
}

bool find_plane(struct output *output) {
  uint32_t ids[MOST_OBJECTS];
  struct drm_mode_get_plane_res list = {.plane_id_ptr = ADDRESS(ids), .count_planes = MOST_OBJECTS};
  if (!ask(output->card, DRM_IOCTL_MODE_GETPLANERESOURCES, &list)) return false;
  for (uint32_t index = 0; index < list.count_planes && index < MOST_OBJECTS; index++) {
    if (take_if_primary(output, ids[index])) return true;
  }
  // An app that has not asked for universal planes is not shown the primary ones. But GETPLANE answers for any id, and
  // a primary plane is made before its CRTC.
  for (uint32_t id = output->crtc - 1; id > 0; id--) {
    if (take_if_primary(output, id)) return true;
  }
  return false;
}

uint32_t framebuffer_on_plane(const struct output *output) {
  struct drm_mode_get_plane plane = {.plane_id = output->plane};
  return ask(output->card, DRM_IOCTL_MODE_GETPLANE, &plane) && plane.crtc_id == output->crtc ? plane.fb_id : 0;
}

// 0 if the output has no vblank.
static micros last_vblank(const struct output *output) {
  union drm_wait_vblank query = {.request.type = _DRM_VBLANK_RELATIVE | output->crtc_index
                                                                            << _DRM_VBLANK_HIGH_CRTC_SHIFT};
  if (!ask(output->card, DRM_IOCTL_WAIT_VBLANK, &query)) return 0;
  return (micros)query.reply.tval_sec * 1000000 + query.reply.tval_usec;
}

// This is worked out, not waited for: a call that blocked on the card would keep it open after the app had closed it.
micros next_vblank(const struct output *output) {
  micros time = now();
  micros last = output->has_vblank ? last_vblank(output) : 0;
  micros period = output->report.period_micros;
  return last > 0 && period > 0 ? time + period - ((time - last) % period + period) % period : time;
}

// Says whether a connector of the output is lit.
static bool survey_connector(struct output *output) {
  uint32_t ids[MOST_OBJECTS];
  struct drm_mode_card_res resources = {.connector_id_ptr = ADDRESS(ids), .count_connectors = MOST_OBJECTS};
  if (!ask(output->card, DRM_IOCTL_MODE_GETRESOURCES, &resources)) return false;
  for (uint32_t index = 0; index < resources.count_connectors && index < MOST_OBJECTS; index++) {
    // With no room for a mode, the master's call would probe the connector, which can blank it.
    struct drm_mode_modeinfo mode;
    struct drm_mode_get_connector connector = {
        .connector_id = ids[index], .modes_ptr = ADDRESS(&mode), .count_modes = 1};
    if (!ask(output->card, DRM_IOCTL_MODE_GETCONNECTOR, &connector)) continue;
    struct drm_mode_get_encoder encoder = {.encoder_id = connector.encoder_id};
    if (connector.connector_type == WRITEBACK_CONNECTOR || !ask(output->card, DRM_IOCTL_MODE_GETENCODER, &encoder) ||
        encoder.crtc_id != output->crtc) {
      continue;
    }
    enum { POWER, ORIENTATION, COUNT };
    struct property found[COUNT];
    read_properties(output->card, ids[index], (const char *[]){"DPMS", "panel orientation"}, found, COUNT);
    // The kernel counts: normal, upside down, left side up, right side up.
    static const int32_t turns[] = {0, 2, 3, 1};
    output->report.panel_turns = found[ORIENTATION].value < 4 ? turns[found[ORIENTATION].value] : 0;
    output->report.connector = (int32_t)(connector.connector_type << 16 | connector.connector_type_id);
    const uint32_t disconnected = 2;
    return found[POWER].value == DRM_MODE_DPMS_ON && connector.connection != disconnected;
  }
  return false;
}

// In quarter turns clockwise; -1 for a mirror image.
static int32_t turns_of(uint64_t rotation) {
  int32_t turns = rotation & DRM_MODE_ROTATE_90 ? 3 : rotation & DRM_MODE_ROTATE_180 ? 2 : 0;
  if (rotation & DRM_MODE_ROTATE_270) turns = 1;
  uint64_t mirrors = rotation & DRM_MODE_REFLECT_MASK;
  return mirrors == 0 ? turns : mirrors == DRM_MODE_REFLECT_MASK ? (turns + 2) % 4 : -1;
}

struct drm_mode_set_plane placement_on(const struct output *output, const struct drm_mode_crtc *crtc) {
  bool is_sideways = output->report.plane_turns % 2 == 1;
  return (struct drm_mode_set_plane){.plane_id = output->plane,
                                     .crtc_id = output->crtc,
                                     .crtc_w = crtc->mode.hdisplay,
                                     .crtc_h = crtc->mode.vdisplay,
                                     .src_x = crtc->x << 16,
                                     .src_y = crtc->y << 16,
                                     .src_w = (uint32_t)(is_sideways ? crtc->mode.vdisplay : crtc->mode.hdisplay) << 16,
                                     .src_h = (uint32_t)(is_sideways ? crtc->mode.hdisplay : crtc->mode.vdisplay)
                                              << 16};
}

static void survey_plane(struct output *output, const struct drm_mode_crtc *crtc) {
  static const char *const names[] = {"FB_ID", "IN_FENCE_FD", "FB_DAMAGE_CLIPS", "SRC_X",
                                      "SRC_Y", "SRC_W",       "SRC_H",           "rotation"};
  enum { FRAMEBUFFER, FENCE, DAMAGE, X, Y, WIDTH, HEIGHT, ROTATION, COUNT };
  struct property found[COUNT];
  read_properties(output->card, output->plane, names, found, COUNT);
  output->properties = (struct plane_properties){found[FRAMEBUFFER].id, found[FENCE].id, found[DAMAGE].id, found[X].id,
                                                 found[Y].id,           found[WIDTH].id, found[HEIGHT].id};
  output->report.plane_turns = turns_of(found[ROTATION].value);
  if (!output->is_placed_by_app) output->placement = placement_on(output, crtc);
  output->frame.area = output->properties.framebuffer
                           ? (rect){whole_pixels(found[X].value), whole_pixels(found[Y].value),
                                    whole_pixels(found[WIDTH].value), whole_pixels(found[HEIGHT].value)}
                           : area_of(&output->placement);
  output->report.width = output->frame.area.width;
  output->report.height = output->frame.area.height;
}

// The kernel refuses this call from all but the master, before it looks at the argument.
static bool is_master(int card) { return ask(card, DRM_IOCTL_AUTH_MAGIC, &(struct drm_auth){0}) || errno != EACCES; }

// After a switch of VT, or a commit that bypassed us, the plane is not as we left it.
static void catch_up(struct output *output) {
  uint32_t framebuffer = framebuffer_on_plane(output);
  if (output->shown && output->shown->id == framebuffer) return;
  note_shown(output, NULL);
  output->frame.framebuffer = framebuffer;
}

static enum kn_shim_state find_state(struct output *output) {
  if (!is_master(output->card)) return KN_SHIM_NOT_MASTER;
  struct drm_mode_crtc crtc = {.crtc_id = output->crtc};
  if (!framebuffer_on_plane(output)) find_plane(output);
  catch_up(output);
  if (!ask(output->card, DRM_IOCTL_MODE_GETCRTC, &crtc) || !crtc.mode_valid) return KN_SHIM_DARK;
  int64_t dots = (int64_t)crtc.mode.htotal * crtc.mode.vtotal;
  output->report.period_micros = crtc.mode.clock ? (int32_t)(dots * 1000 / crtc.mode.clock) : 16667;
  survey_plane(output, &crtc);
  if (!survey_connector(output) || !output->frame.framebuffer) return KN_SHIM_DARK;
  if (output->channel < 0) return KN_SHIM_ON;
  output->has_vblank = last_vblank(output) > 0;
  if (output->report.plane_turns < 0 || !source_of(output, &output->frame)) return KN_SHIM_UNREADABLE;
  return now() < output->refused_until ? KN_SHIM_NO_COPY : KN_SHIM_ON;
}

void survey(struct output *output) {
  output->last_survey = now();
  output->report.state = find_state(output);
}
