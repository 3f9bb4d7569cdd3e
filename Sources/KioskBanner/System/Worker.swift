import CLinux
import Glibc

/// Somewhere to do slow things, in order, so that a touch never waits behind them.
package protocol Errands: AnyObject {
  /// Does `work` elsewhere, and then calls `finish` with its result on the loop.
  func run<Result>(_ work: @escaping () -> Result, then finish: @escaping (Result) -> Void)
}

/// Runs errands on a thread that lives only while there are some.
package final class Worker: Errands {
  /// All that the two threads share.
  private final class Tray {
    let lock: Lock = Lock()
    let bell: Descriptor
    var jobs: [() -> Void] = []
    var finished: Int = 0
    var isRunning: Bool = false

    init() throws { bell = try Descriptor(eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK)), "eventfd") }

    func work() {
      while runNext() {
        lock { finished += 1 }
        eventfd_write(bell.raw, 1)
      }
    }

    /// The job, and all that it captured, is gone by the time this returns.
    private func runNext() -> Bool {
      let job: (() -> Void)? = lock {
        isRunning = !jobs.isEmpty
        if !isRunning { lock.wakeAll() }
        return isRunning ? jobs.removeFirst() : nil
      }
      job?()
      return job != nil
    }
  }

  private final class Slot<Result> { var value: Result? }

  private let tray: Tray
  private var completions: [() -> Void] = []
  private var watch: EventLoop.Watch?

  package init(loop: EventLoop) throws {
    tray = try Tray()
    watch = try loop.watch(tray.bell) { [weak self] _ in self?.collect() }
  }

  package func run<Result>(_ work: @escaping () -> Result, then finish: @escaping (Result) -> Void) {
    let slot = Slot<Result>()
    let tray = tray
    completions.append { if let value = slot.value { finish(value) } }
    let needsThread: Bool = tray.lock {
      defer { tray.isRunning = true }
      tray.jobs.append { slot.value = work() }
      return !tray.isRunning
    }
    // With no thread to be had, late is better than never.
    if needsThread, (try? startThread { tray.work() }) == nil { tray.work() }
  }

  /// Blocks until every errand so far is done.
  package func finishAll() {
    while !completions.isEmpty {
      tray.lock { while tray.isRunning { tray.lock.wait() } }
      collect()
    }
  }

  private func collect() {
    tray.bell.drain()
    let count: Int = tray.lock {
      defer { tray.finished = 0 }
      return tray.finished
    }
    for _ in 0..<count { completions.removeFirst()() }
  }
}
