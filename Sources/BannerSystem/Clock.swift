import Glibc

extension Time {
  /// The monotonic clock, which every timer follows.
  package static var now: Time { read(CLOCK_MONOTONIC) }

  /// The Unix time at which the monotonic clock read zero. It moves when the wall clock is set.
  package static var epoch: Time { read(CLOCK_REALTIME) - now }

  private static func read(_ clock: clockid_t) -> Time {
    var value = timespec()
    clock_gettime(clock, &value)
    return Time(micros: value.tv_sec * 1_000_000 + value.tv_nsec / 1000)
  }
}
