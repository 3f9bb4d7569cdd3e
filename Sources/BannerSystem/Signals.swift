import CLinux
import Glibc

/// Signals as a descriptor. Make it before any other thread, which inherits the mask.
package struct Signals {
  package let descriptor: Descriptor

  package init(_ numbers: [Int32]) throws {
    var set = sigset_t()
    sigemptyset(&set)
    for number in numbers { sigaddset(&set, number) }
    pthread_sigmask(SIG_BLOCK, &set, nil)
    descriptor = try Descriptor(signalfd(-1, &set, Int32(SFD_CLOEXEC | SFD_NONBLOCK)), "signalfd")
  }

  /// Ends the process as the signal would have, so that a shell knows of it.
  package static func die(of number: Int32) -> Never {
    var none = sigset_t()
    sigemptyset(&none)
    signal(number, SIG_DFL)
    pthread_sigmask(SIG_SETMASK, &none, nil)
    raise(number)
    _exit(1)
  }

  package func take() -> Int32? {
    var info = signalfd_siginfo()
    return read(descriptor.raw, &info, MemoryLayout.size(ofValue: info)) > 0 ? Int32(info.ssi_signo) : nil
  }
}
