#include <wayland-client-core.h>

static inline void kn_wayland_discard(const char *format, va_list arguments) {}

// libwayland would write to standard error, which may block. Swift 6.0 cannot compile the handler's type for arm64.
static inline void kn_wayland_silence(void) { wl_log_set_handler_client(kn_wayland_discard); }
