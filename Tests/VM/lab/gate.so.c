// A library to preload, which holds a program up just before it lets go of an input device.
// It waits there for the FIFO that GATE names to be opened and closed. With no such FIFO it goes straight on.
#include <fcntl.h>
#include <linux/input.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void wait_at_gate(void) {
  int gate = open(getenv("GATE"), O_RDONLY | O_CLOEXEC);
  if (gate < 0) return;
  char byte;
  while (read(gate, &byte, 1) > 0) continue;
  close(gate);
}

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  unsigned long argument = va_arg(arguments, unsigned long);
  va_end(arguments);
  if (request == EVIOCGRAB && argument == 0) wait_at_gate();
  return (int)syscall(SYS_ioctl, fd, request, argument);
}
