// The thread that talks to the daemon. It sleeps unless the daemon has an output open, or has yet to be found.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "shim.h"

static const micros RECONNECT_DELAY = MILLISECONDS(500);
static const micros DELAY_AFTER_REFUSAL = MILLISECONDS(5000);
// A banner goes this long after the daemon's last word. The daemon speaks five times as often.
static const micros BANNER_LIFE = MILLISECONDS(1000);
static const micros SURVEY_INTERVAL = MILLISECONDS(150);

static char directory[PATH_MAX] = "/run/kiosk-notify";
static int connection = -1;
static micros next_attempt;
// Held while a frame is fetched, so that its banner is not dropped meanwhile. It is taken with the main lock held.
static pthread_mutex_t fetching = PTHREAD_MUTEX_INITIALIZER;

// The app may change its environment at any time, so this is read before it starts.
__attribute__((constructor)) static void read_environment(void) {
  const char *given = getenv("KIOSK_NOTIFY_DIR");
  if (given && *given) snprintf(directory, sizeof directory, "%s", given);
}

// A socket's address is short, so the directory is named by a descriptor.
static void connect_to_daemon(void) {
  next_attempt = now() + RECONNECT_DELAY;
  int place = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (place < 0) return;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/shim", place);
  connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (connect(connection, (struct sockaddr *)&address, sizeof address) != 0) {
    close_file(connection);
    connection = -1;
  }
  close_file(place);
}

enum arrival { NOTHING, MESSAGE, END };

// Whatever is not a message ends the conversation. With a message, `*file` is its descriptor or -1.
static enum arrival receive(int socket, struct kn_shim_message *message, int *file) {
  char bytes[sizeof *message + 1];
  // With room for one descriptor and no padding, the kernel closes any others.
  union {
    struct cmsghdr header;
    char room[CMSG_LEN(sizeof(int))];
  } control;
  struct iovec part = {bytes, sizeof bytes};
  struct msghdr packet = {
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control.room};
  ssize_t size = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size < 0) return errno == EAGAIN ? NOTHING : END;
  const struct cmsghdr *header = CMSG_FIRSTHDR(&packet);
  *file = -1;
  if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len == CMSG_LEN(sizeof(int))) {
    memcpy(file, CMSG_DATA(header), sizeof *file);
  }
  if (kn_shim_read(message, bytes, (size_t)size)) return MESSAGE;
  close_file(*file);
  return END;
}

static bool send_report(int channel, struct kn_shim_report report) {
  report.version = KN_SHIM_VERSION;
  return send(channel, &report, sizeof report, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof report;
}

void close_channel(struct output *output) {
  // A forked child has a copy of the descriptor, and our thread may be polling it.
  if (output->channel >= 0) shutdown(output->channel, SHUT_RDWR);
  close_file(output->channel);
  pthread_mutex_lock(&fetching);
  kn_shim_drop(&output->banner);
  pthread_mutex_unlock(&fetching);
  output->channel = -1;
  output->answer_at = NEVER;
}

// With no connector named, an output that is lit comes before one that is not.
static struct output *choose_output(const struct kn_shim_message *request) {
  struct output *chosen = NULL;
  find_all_outputs();
  FOR_EACH_OUTPUT(output) {
    if (output->card_number != request->card) continue;
    survey(output);
    if (request->connector && request->connector != output->report.connector) continue;
    if (!chosen || (chosen->report.state == KN_SHIM_DARK && output->report.state != KN_SHIM_DARK)) chosen = output;
  }
  return chosen;
}

static void open_channel(const struct kn_shim_message *request, int channel) {
  struct output *output = choose_output(request);
  if (!output) {
    send_report(channel, (struct kn_shim_report){.state = KN_SHIM_NO_OUTPUT});
    close_file(channel);
    return;
  }
  close_channel(output);
  output->channel = channel;
  output->answer_at = now();
  output->banner_deadline = now() + BANNER_LIFE;
  survey(output);
}

static void serve_connection(void) {
  struct kn_shim_message message;
  int file;
  enum arrival arrival = receive(connection, &message, &file);
  if (arrival == NOTHING) return;
  if (arrival == MESSAGE && message.verb == KN_SHIM_OPEN && file >= 0) {
    open_channel(&message, file);
    return;
  }
  if (arrival == MESSAGE) close_file(file);
  close_file(connection);
  connection = -1;
  next_attempt = now() + (arrival == MESSAGE ? DELAY_AFTER_REFUSAL : RECONNECT_DELAY);
}

// The app's next flip must not wait for this, so it lets go of the lock.
static bool fetch_frame(const struct output *output, const struct kn_shim_message *frame) {
  pthread_mutex_lock(&fetching);
  unlock();
  bool is_fetched = kn_shim_fetch_frame(&output->banner, frame);
  pthread_mutex_unlock(&fetching);
  lock();
  return is_fetched;
}

static void serve_channel(struct output *output) {
  struct kn_shim_message frame;
  int file;
  enum arrival arrival = receive(output->channel, &frame, &file);
  if (arrival == NOTHING) return;
  // The rest of a copy must have the same banner as its top.
  finish_copy(output, 0);
  bool is_good = arrival == MESSAGE && kn_shim_accept_frame(&output->banner, &frame, file);
  is_good = is_good && fetch_frame(output, &frame);
  // The app may have closed the card meanwhile, or flipped.
  if (!output->crtc || output->channel < 0) return;
  finish_copy(output, 0);
  if (!is_good) {
    close_channel(output);
    return;
  }
  bool had_expired = now() > output->banner_deadline;
  kn_shim_show_frame(&output->banner, &frame);
  output->banner_deadline = now() + BANNER_LIFE;
  if (now() - output->last_survey > SURVEY_INTERVAL) survey(output);
  rect damage = had_expired ? frame.ink : frame.damage;
  damage.x += output->frame.area.x;
  damage.y += output->frame.area.y;
  output->stale = joined(output->stale, damage);
  output->answer_at = is_empty(damage) ? now() : next_vblank(output);
}

// Returns when to come back.
static micros serve_output(struct output *output) {
  if (output->channel >= 0) serve_channel(output);
  if (!output->crtc) return NEVER;
  // A new frame is drawn just after the vblank, ahead of the beam.
  if (output->answer_at != NEVER && now() < output->answer_at) return output->answer_at;
  micros next = update_screen(output);
  if (output->crtc && output->answer_at != NEVER) {
    output->answer_at = NEVER;
    output->report.copy_micros = (int32_t)MIN(output->copy_time, INT32_MAX);
    if (!send_report(output->channel, output->report)) close_channel(output);
  }
  return next;
}

// Does what is due, and sleeps without the lock until there is more.
static void take_turn(void) {
  struct pollfd sockets[1 + MOST_OUTPUTS];
  nfds_t count = 0;
  lock();
  if (connection >= 0) serve_connection();
  micros next = connection < 0 ? next_attempt : NEVER;
  FOR_EACH_OUTPUT(output) {
    micros due = serve_output(output);
    next = MIN(next, due);
  }
  sockets[count++] = (struct pollfd){.fd = connection, .events = POLLIN};
  FOR_EACH_OUTPUT(output) sockets[count++] = (struct pollfd){.fd = output->channel, .events = POLLIN};
  unlock();
  micros delay = next - now();
  if (delay < 0) delay = 0;
  struct timespec limit = {delay / 1000000, delay % 1000000 * 1000};
  ppoll(sockets, count, next == NEVER ? NULL : &limit, NULL);
}

static void *run_service(void *unused) {
  for (;;) {
    if (connection < 0 && now() >= next_attempt) connect_to_daemon();
    take_turn();
  }
  return unused;
}

static bool start_thread(void *(*body)(void *), const char *name) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, body, NULL) != 0) return false;
  pthread_setname_np(thread, name);
  pthread_detach(thread);
  return true;
}

// The threads inherit a mask that leaves every signal to the app's own.
void start_service(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (start_thread(run_copier, "kiosk-copier")) start_thread(run_service, "kiosk-shim");
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}
