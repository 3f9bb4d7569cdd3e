import CLinux
import Glibc

/// Somewhere to do slow things, in order, so that a touch never waits behind them.
package protocol WorkQueue: AnyObject {
  /// Does `work` elsewhere, and then calls `finish` with its result on the loop.
  func run<Result>(_ work: @escaping () -> Result, then finish: @escaping (Result) -> Void)
}

/// Runs jobs on a thread that lives only while there are some.
package final class Worker: WorkQueue {
  /// All that the two threads share.
  private final class Shared {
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

  private let shared: Shared
  private var completions: [() -> Void] = []
  private var watch: EventLoop.Watch?

  package init(loop: EventLoop) throws {
    shared = try Shared()
    watch = try loop.watch(shared.bell) { [weak self] _ in self?.collect() }
  }

  package func run<Result>(_ work: @escaping () -> Result, then finish: @escaping (Result) -> Void) {
    let slot = Slot<Result>()
    let shared = shared
    completions.append { if let value = slot.value { finish(value) } }
    let needsThread: Bool = shared.lock {
      defer { shared.isRunning = true }
      shared.jobs.append { slot.value = work() }
      return !shared.isRunning
    }
    // With no thread to be had, late is better than never.
    if needsThread, (try? startThread { shared.work() }) == nil { shared.work() }
  }

  /// Blocks until every job so far is done.
  package func finishAll() {
    while !completions.isEmpty {
      shared.lock { while shared.isRunning { shared.lock.wait() } }
      collect()
    }
  }

  private func collect() {
    shared.bell.drain()
    let count: Int = shared.lock {
      defer { shared.finished = 0 }
      return shared.finished
    }
    for _ in 0..<count { completions.removeFirst()() }
  }
}
