#include <libinput.h>
#include <libudev.h>

// Swift 6.0 cannot compile this call for arm64, because the handler's type has a va_list.
static inline void kn_libinput_silence(struct libinput *context) { libinput_log_set_handler(context, NULL); }
