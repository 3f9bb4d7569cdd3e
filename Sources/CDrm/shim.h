#include <drm_fourcc.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

// Swift cannot import these macros.
static const uint32_t KN_FORMAT_ARGB8888 = DRM_FORMAT_ARGB8888;
static const uint32_t KN_FORMAT_XRGB8888 = DRM_FORMAT_XRGB8888;
