import Glibc

/// Makes the back ends as the config says, and chooses the one that shows banners.
final class Backends {
  let direct: DirectBackend
  /// Whether anyone is listening for changes of the display, which are then looked for even while nothing shows.
  var isWatched: () -> Bool = { false }
  private(set) var touch: TouchRouter?

  private var config: Config
  private let loop: EventLoop
  private let helper: LeaseHelper
  private let lessor: MachineDisplays.Lessor
  private let directory: String
  private let supervisor: Supervisor
  private let displayWorker: Worker
  private let releaseWorker: Worker
  private let inquiryWorker: Worker
  private var monitor: NodeMonitor?

  /// With a `lease`, the helper is not asked for one.
  init(
    _ config: Config, loop: EventLoop, helper: LeaseHelper, lease: Descriptor?, directory: String,
    supervisor: Supervisor
  ) throws {
    self.config = config
    self.loop = loop
    self.helper = helper
    self.directory = directory
    self.supervisor = supervisor
    lessor = lease.map { .given($0) } ?? .helper(helper)
    displayWorker = try Worker(loop: loop)
    releaseWorker = try Worker(loop: loop)
    inquiryWorker = try Worker(loop: loop)
    let source = MachineDisplays(options: config.display, lessor: lessor, directory: directory, worker: displayWorker)
    let keeper = DisplayKeeper(source: source, rotation: config.display.rotation, loop: loop, worker: displayWorker)
    direct = DirectBackend(keeper: keeper)
    startTouch()
  }

  var current: any Backend { direct }

  /// Has the display looked for again whenever a card or a framebuffer comes, goes, or is opened or closed.
  func watchHardware() {
    monitor = try? NodeMonitor(directory: "dri", loop: loop) { [unowned self] change in
      guard change.path.hasPrefix("/dev/dri") || change.path.hasPrefix("/dev/fb") else { return }
      direct.keeper.hardwareChanged(at: .now, isWatched: isWatched())
      if change.isOpening, change.path.hasPrefix("/dev/dri/card") { touch?.noteDisplayOpened(at: .now) }
    }
  }

  /// Blocks until the first look is over. In the mode `always`, the clone is then there for an app to open.
  func finishStarting() {
    current.whenKnown(at: .now) {}
    displayWorker.finishAll()
    guard config.touch.mode == .always else { return }
    touch?.turn(at: .now, isWanted: false, output: nil)
    inquiryWorker.finishAll()
  }

  /// Takes up a new config, opening the display and the touchscreens anew only if their part of it changed.
  func adopt(_ new: Config) {
    let old = config
    config = new
    if new.display != old.display {
      let source = MachineDisplays(options: new.display, lessor: lessor, directory: directory, worker: displayWorker)
      direct.keeper.use(source, rotation: new.display.rotation, at: .now)
    }
    guard new.touch != old.touch || new.display.backend != old.display.backend else { return }
    stopTouch()
    startTouch()
  }

  func close() {
    stopTouch()
    displayWorker.finishAll()
    direct.close()
    displayWorker.finishAll()
  }

  private func startTouch() {
    if config.touch.mode != .always { for name in supervisor.stored.keys { supervisor.forget(name) } }
    guard !config.display.backend.isOffscreen, config.touch.mode != .off else { return }
    let context = TouchContext(
      options: config.touch, directory: directory, loop: loop, releases: releaseWorker, inquiries: inquiryWorker,
      helper: helper, supervisor: supervisor)
    touch = TouchRouter(context, output: direct.keeper.display?.outputName) { [unowned direct] in direct.deliver($0) }
    direct.use(touch: touch, space: config.touch.space)
  }

  private func stopTouch() {
    releaseWorker.finishAll()
    direct.use(touch: nil, space: config.touch.space)
    touch = nil
  }
}

extension TouchRouter: TouchSource {}
