import CLinux
import Glibc

/// The loop that joins commands, touches, time and the display.
package final class Daemon {
  package struct Options {
    package var directory: String?
    package var configPath: String?
    package var backend: Backend?
    /// A lease that someone else made.
    package var lease: Int32?
    package var user: String?
    package var group: String?

    package init() {}
  }

  struct Counters {
    var commands: Int = 0, errors: Int = 0, shown: Int = 0, closed: Int = 0, dropped: Int = 0
  }

  /// Caches are given back after the scene has been still for this long.
  private static let trimDelay: Time = .seconds(2)

  private static let lastOrders: Time = .seconds(2)

  let options: Options
  let log: Log = Log()
  let engine: Engine
  let presenter: Presenter
  let control: ControlServer
  /// For images, fonts, screenshots and the config. Critical banners do not queue behind those.
  let worker: Worker, alarmWorker: Worker
  let pendingShows: PendingShows = PendingShows()
  let started: Time = .now
  var counters: Counters = Counters()
  private(set) var touch: TouchRouter?

  private let loop: EventLoop
  private let helper: LeaseHelper
  private let lessor: MachineDisplays.Lessor
  private let supervisor: Supervisor
  private let directory: RuntimeDirectory
  private let store: StateStore
  private let displayWorker: Worker, touchWorker: Worker, inquiryWorker: Worker
  private var watches: [AnyObject] = []
  private var announced: (display: DisplayKeeper.Report?, touch: String?)
  private var stillness: (revision: Int, trimAt: Time?) = (-1, nil)
  private var exitStatus: Int32?

  /// Call it before there is any other thread: it forks the helper, and then gives up every capability.
  package init(_ options: Options) throws {
    self.options = options
    // One arena, and large blocks straight from the kernel, so that what is freed is given back.
    mallopt(M_ARENA_MAX, 1)
    mallopt(M_MMAP_THRESHOLD, 256 << 10)
    signal(SIGPIPE, SIG_IGN)
    supervisor = Supervisor()
    let lease = try options.lease.map { number in try Problem.about("--drm-fd") { try Descriptor(copying: number) } }
    let identity = try Privilege.Identity(user: options.user, group: options.group)
    helper = try LeaseHelper()
    lessor = lease.map { .given($0) } ?? .helper(helper)
    let signals = try Signals([SIGTERM, SIGINT, SIGHUP])
    directory = try RuntimeDirectory(path: RuntimeDirectory.path(given: options.directory), identity: identity)
    try Privilege.drop(becoming: identity)

    // A typo in the config must not keep alarms from showing.
    var (config, problems) = try Config.read(orUsual: options.configPath)
    config.display.backend = options.backend ?? config.display.backend
    engine = Engine(Theme(config), now: .now, isConfined: true)
    store = StateStore(directory: directory.path + "/state")
    for message in problems + engine.theme.warnings + store.restore(&engine.stage) { log(message) }

    loop = try EventLoop()
    (worker, displayWorker, touchWorker) = try (Worker(loop: loop), Worker(loop: loop), Worker(loop: loop))
    (alarmWorker, inquiryWorker) = try (Worker(loop: loop), Worker(loop: loop))
    let fifo = try supervisor.fifo ?? directory.openFIFO(log: log)
    let listener = try supervisor.listener ?? directory.openSocket()
    for descriptor in [fifo, listener] { descriptor.setNonBlocking() }
    control = try ControlServer(fifo: fifo, listener: listener, loop: loop, log: log)
    let displays = MachineDisplays(
      options: config.display, lessor: lessor, directory: directory.path, errands: displayWorker)
    presenter = Presenter(
      keeper: DisplayKeeper(source: displays, rotation: config.display.rotation, loop: loop, errands: displayWorker))

    watches.append(
      try loop.watch(signals.descriptor) { [unowned self] _ in
        while let number = signals.take() { if number == SIGHUP { reload(for: nil) } else { exitStatus = 0 } }
      })
    if case .offscreen? = options.backend { helper.dismiss() } else { watchHardware() }
    startTouch()
  }

  /// Runs until it is told to stop, and returns the exit status.
  package func run(whenReady: () -> Void) -> Int32 {
    presenter.keeper.whenKnown(at: .now) {}
    displayWorker.finishAll()
    turn(at: .now)
    releaseCodePages()
    supervisor.tell("READY=1")
    whenReady()
    while exitStatus == nil {
      let wakes = (engine.stage.nextWake, presenter.keeper.nextWake, control.nextWake, touch?.nextWake)
      let chores = Time.earliest(.earliest(store.nextWake, supervisor.nextWake), stillness.trimAt)
      let count = loop.wait(
        until: .earliest(.earliest(.earliest(wakes.0, wakes.1), .earliest(wakes.2, wakes.3)), chores))
      step(count)
    }
    stop()
    return exitStatus ?? 0
  }

  private func step(_ readyCount: Int) {
    engine.stage.advance(to: .now)
    publishEvents()
    loop.dispatch(readyCount)
    turn(at: .now)
  }

  private func turn(at now: Time) {
    control.serve(at: now, perform)
    presenter.turn(&engine.stage, at: .now)
    touch?.turn(at: now, isWanted: engine.stage.wantsTouch)
    publishEvents()
    announceChanges()
    // Nobody hears of a change until it is safe.
    do { try store.save(engine.stage, at: now) } catch { complain(error) }
    control.flush()
    supervisor.feedWatchdog(at: now)
    trimWhenStill(at: now)
  }

  private func stop() {
    supervisor.tell("STOPPING=1")
    directory.removeNodes()
    // Lines that have been written already may hold an alarm.
    let deadline = Time.now + Self.lastOrders
    repeat {
      step(loop.wait(until: .now + .milliseconds(control.hasWork ? 10 : 0)))
    } while control.hasWork && .now < deadline
    do { try store.save(engine.stage, at: .now, isFinal: true) } catch { log("\(error)") }
    control.flush()
    stopTouch()
    displayWorker.finishAll()
    presenter.keeper.close(at: .now)
    displayWorker.finishAll()
  }

  /// Takes up a new config, opening the display and the touchscreens anew only if their part of it changed.
  func adopt(_ theme: Theme) {
    let old = engine.theme.config
    let new = theme.config
    engine.use(theme)
    if new.display != old.display {
      let displays = MachineDisplays(
        options: new.display, lessor: lessor, directory: directory.path, errands: displayWorker)
      presenter.keeper.use(displays, rotation: new.display.rotation, at: .now)
    }
    guard new.touch != old.touch || new.display.backend != old.display.backend else { return }
    stopTouch()
    startTouch()
  }

  private func watchHardware() {
    let monitor = try? NodeMonitor(directory: "dri", loop: loop) { [unowned self] change in
      guard change.path.hasPrefix("/dev/dri") || change.path.hasPrefix("/dev/fb") else { return }
      presenter.keeper.hardwareChanged(at: .now, isWatched: control.isWatched)
    }
    var hangUp: EventLoop.Watch?
    hangUp = try? loop.watch(helper.socket) { [unowned self] _ in
      hangUp = nil
      log("the lease helper and its keeper have both been killed; only a restart brings them back")
      if supervisor.isPresent { exitStatus = 1 }
    }
    hangUp?.interest = []
    if let monitor { watches.append(monitor) }
  }

  private func startTouch() {
    let config = engine.theme.config
    if config.touch.mode != .always { for name in supervisor.stored.keys { supervisor.forget(name) } }
    if case .offscreen = config.display.backend { return }
    guard config.touch.mode != .off else { return }
    let setting = TouchSetting(
      options: config.touch, directory: directory.path, loop: loop, releases: touchWorker, inquiries: inquiryWorker,
      helper: helper,
      supervisor: supervisor)
    touch = TouchRouter(setting) { [unowned self] report in
      let display = presenter.keeper.report
      let size = display.size ?? Size(width: 0, height: 0)
      let unit = config.touch.space == .panel ? display.rotation.inverse.turn(unit: report.point) : report.point
      let point = Point(x: unit.x * Double(size.width), y: unit.y * Double(size.height))
      return engine.stage.handle(Touch(report.phase, finger: report.finger, point: point, time: report.time))
    }
  }

  private func stopTouch() {
    touchWorker.finishAll()
    touch?.close()
    touch = nil
  }

  private func announceChanges() {
    let report = presenter.keeper.report
    if !presenter.keeper.isLooking, report != announced.display {
      announced.display = report
      let size = report.size?.description ?? ""
      log(report.outage.map { "no display: \($0.reason)" } ?? "display: \(report.backend ?? ""), \(size)")
      control.broadcast(JSON.compact(["event": "display"]).adding(status))
    }
    guard let trouble = touch?.lastingTrouble, trouble != announced.touch else { return }
    announced.touch = trouble
    log("touch: \(trouble)")
  }

  private func trimWhenStill(at now: Time) {
    let revision = engine.stage.revisions.scene &+ counters.commands
    if revision != stillness.revision { stillness = (revision, now + Self.trimDelay) }
    guard let due = stillness.trimAt, now >= due else { return }
    stillness.trimAt = nil
    engine.trim()
    let fonts = engine.theme.fonts
    worker.run({ fonts.trim() }, then: { malloc_trim(0) })
  }
}
