import CLinux
import Glibc

/// The loop of an overlay that an app runs on a plane leased from its own DRM descriptor.
final class PlaneThread: @unchecked Sendable {
  private let shared: SharedEngine
  private let loop: EventLoop
  private let worker: Worker
  private let presenter: Presenter
  private let bell: Descriptor
  private let lock: Lock = Lock()
  private var isStopping: Bool = false, isStopped: Bool = false
  private var thread: pthread_t?

  /// It throws if this descriptor can never give a plane. A screen that is only dark is waited for.
  init(master: Int32, shared: SharedEngine) throws {
    (self.shared, loop) = (shared, try EventLoop())
    (worker, bell) = try (Worker(loop: loop), Descriptor(eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK)), "eventfd"))
    var options = shared.use { $0.theme.config.display }
    options.backend = .drm
    let source = MachineDisplays(options: options, lessor: .master(master), directory: nil, errands: worker)
    presenter = Presenter(
      keeper: DisplayKeeper(source: source, rotation: options.rotation, loop: loop, errands: worker))
    presenter.keeper.whenKnown(at: .now) {}
    worker.finishAll()
    if let outage = presenter.keeper.report.outage, !outage.isDark {
      throw Problem(
        outage == LeaseFailure.noMaster.outage ? "descriptor \(master) is not the master of a DRM card" : outage.reason)
    }
    let watch = try loop.watch(bell) { [bell] _ in bell.drain() }
    try startThread { withExtendedLifetime(watch) { self.run() } }
  }

  func wake() { eventfd_write(bell.raw, 1) }

  /// Returns once the plane is off and the app's descriptor is no longer in use.
  func stop() {
    lock {
      isStopping = true
      wake()
      while !isStopped, thread != pthread_self() { lock.wait() }
    }
  }

  private func run() {
    lock { thread = pthread_self() }
    while !lock({ isStopping }) {
      let wake = shared.use { engine in
        presenter.turn(&engine.stage, at: .now)
        return engine.stage.nextWake
      }
      loop.dispatch(loop.wait(until: .earliest(wake, presenter.keeper.nextWake)))
    }
    worker.finishAll()
    presenter.keeper.close(at: .now)
    worker.finishAll()
    lock {
      isStopped = true
      lock.wakeAll()
    }
  }
}
