import CLinux
import Glibc

/// The loop that joins commands, touches, time and the display.
package final class Daemon {
  package struct Options {
    package var directory: String?
    package var configPath: String?
    package var backend: BackendChoice?
    /// A lease that someone else made.
    package var lease: Int32?
    package var user: String?
    package var group: String?
    /// With this, banners show over it in an ordinary window, and the config is read again whenever it is saved.
    package var backdrop: Picture?

    package init() {}
  }

  /// Caches are given back after the scene has been still for this long.
  private static let trimDelay: Time = .seconds(2)

  /// On the way out, how long images may still take, and then how long what has been written is still read.
  private static let shutdownGrace: Time = .seconds(1)
  /// The name, in systemd's fd store, of the state that a daemon with no runtime directory left to the next.
  private static let stashName: String = "state"

  let options: Options
  let log: Log = Log()
  let engine: Engine
  let presenter: Presenter
  let backends: Backends
  let control: ControlServer
  let store: StateStore
  /// One for each `Job.Priority`.
  let imageWorkers: [Worker]
  let fontWorker: Worker
  /// For screenshots and the config.
  let choreWorker: Worker
  /// For asking who may attach.
  let sessionWorker: Worker
  let helper: LeaseHelper
  let backlog: Backlog = Backlog()
  /// The replies that wait for a save. One that reports a lasting change has a way to add a warning.
  var unsavedReplies: [(save: Int, addWarning: ((String) -> Void)?)] = []
  let started: Time = .now
  var counters: [DaemonStatus.Counter: Int] = [:]

  private let loop: EventLoop
  private let supervisor: Supervisor
  private let directory: RuntimeDirectory
  private let storageWorker: Worker
  private let shimListener: ShimListener
  private var watches: [EventLoop.Watch] = []
  private var configMonitor: Inotify?
  private var announcedDisplay: DisplayStatus?
  private var announcedTouchTrouble: String?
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
    let signals = try Signals([SIGTERM, SIGINT, SIGHUP])
    directory = try RuntimeDirectory(path: RuntimePath.directory(given: options.directory), identity: identity)
    // Root may not open another user's socket once it has no capability.
    var server: ServerSocket?
    if case .window(let system)? = options.backend { server = try? ServerSocket(to: system) }
    try Privilege.drop(becoming: identity)

    let reading = try Self.readConfig(options)
    let config = reading.config
    engine = Engine(Theme(reading), now: .now, numbering: .live, isConfined: true)
    let loop = try EventLoop()
    self.loop = loop
    storageWorker = try Worker(loop: loop)
    store = StateStore(Self.statePlace(for: config.storage, runtime: directory.path, worker: storageWorker))
    let damage = store.restore(
      engine.stages, runtime: directory.path + "/state", stash: supervisor.stored[Self.stashName])
    if supervisor.stored[Self.stashName] != nil { supervisor.forget(Self.stashName) }
    for message in reading.problems + damage + engine.theme.warnings { log(message) }

    imageWorkers = try Job.Priority.allCases.map { _ in try Worker(loop: loop) }
    fontWorker = try Worker(loop: loop)
    choreWorker = try Worker(loop: loop)
    sessionWorker = try Worker(loop: loop)
    control = ControlServer(loop: loop, gate: store.gate, log: log)
    if let fifo = supervisor.fifo { try control.read(fifo: fifo) }
    if let listener = supervisor.listener { try control.listen(on: listener) }
    directory.adopt(fifo: supervisor.fifo, hasListener: supervisor.listener != nil)
    let shims = Shims()
    shimListener = ShimListener(shims: shims, loop: loop, log: log)
    try directory.provideNodes(to: control, shims: shimListener, log: log)
    directory.watchForLoss(on: loop)
    presenter = Presenter(stages: engine.stages)
    let hardware = try Hardware(
      loop: loop, helper: helper, lease: lease, shims: shims, directory: directory.path, supervisor: supervisor)
    hardware.isWatched = { [control] in control.isWatched }
    backends = Backends(config, hardware: hardware, server: server, backdrop: options.backdrop, loop: loop, log: log)
    shimListener.vet = { [unowned self] user, finish in vet(user, attaching: "a shim", then: finish) }
    shimListener.onAttach = { [unowned hardware] in hardware.noteNewShim() }

    watches.append(
      try loop.watch(signals.descriptor) { [unowned self] _ in
        while let number = signals.take() { if number == SIGHUP { reload(for: nil) } else { exitStatus = 0 } }
      })
    watches.append(try loop.watchWallClock())
    if options.backdrop != nil { reloadWhenConfigIsSaved() }
    if options.backend?.isOffscreen == true || options.backdrop != nil {
      helper.dismiss()
    } else {
      hardware.watchNodes()
      watchForEnd(of: helper)
    }
  }

  /// A config that is wrong or unreadable must not keep alarms from showing. Only a `--config` that names nothing is
  /// a reason not to start.
  private static func readConfig(_ options: Options) throws -> Config.Reading {
    var reading = Config.Reading()
    do { reading = try Config.read(orUsual: options.configPath) } catch {
      if let path = options.configPath, Files.isMissing(path) { throw error }
      reading.problems = ["the config cannot be read, so the defaults apply: \(error)"]
    }
    reading.config.display.backend = options.backend ?? reading.config.display.backend
    return reading
  }

  var statePlace: StateStore.Place {
    Self.statePlace(for: engine.theme.config.storage, runtime: directory.path, worker: storageWorker)
  }

  private static func statePlace(for options: StorageOptions, runtime: String, worker: Worker) -> StateStore.Place {
    StateStore.Place(
      directory: (options.directory ?? runtime) + "/state", worker: options.directory == nil ? nil : worker,
      keepsLog: options.keepsLog)
  }

  /// Runs until it is told to stop, and returns the exit status.
  package func run(whenReady: () -> Void) -> Int32 {
    backends.hardware.finishStarting()
    turn(at: .now)
    while backends.current is any WindowBackend, backends.current.isLooking, exitStatus == nil {
      step(loop.wait(until: nextWake))
    }
    supervisor.tell("READY=1")
    if exitStatus == nil { whenReady() }
    while exitStatus == nil { step(loop.wait(until: nextWake)) }
    stop()
    return exitStatus ?? 0
  }

  private var nextWake: Time? {
    var wake = Time.earliest(engine.stages.nextWake, backends.nextWake)
    wake = .earliest(wake, .earliest(control.nextWake, backlog.nextWake))
    wake = .earliest(wake, .earliest(directory.nextWake, shimListener.nextWake))
    wake = .earliest(wake, .earliest(store.nextWake, supervisor.nextWake))
    return .earliest(wake, stillness.trimAt)
  }

  private func step(_ readyCount: Int) {
    engine.stages.setEpoch(.epoch)
    engine.stages.advance(to: .now)
    publishEvents()
    loop.dispatch(readyCount)
    turn(at: .now)
  }

  private func turn(at now: Time) {
    control.budget.backlog = backlog.footprint
    control.serve(at: now, accept)
    backlog.turn(at: now, hasRoom: { control.hasRoom }, start: start)
    // A sender need not wait while its banner is drawn.
    if !unsavedReplies.isEmpty { saveAndReply(at: now) }
    shimListener.turn(at: now)
    backends.turn(at: now, isWanted: engine.stages.needsDisplay)
    presenter.turn(backends.current, at: .now)
    if let end = backends.previewEnd, exitStatus == nil { exitStatus = end == ServerLink.windowClosed ? 0 : 1 }
    publishEvents()
    announceChanges()
    if exitStatus == nil { mendDirectory(at: now) }
    saveAndReply(at: now)
    supervisor.feedWatchdog(at: now)
    trimWhenStill(at: now)
  }

  /// Nobody hears of a change until it is safe, or else with the warning that it is not.
  private func saveAndReply(at now: Time, isFinal: Bool = false) {
    warnOfWhatIsNotSaved()
    do { try store.save(engine.ledger, at: now, isAwaited: !unsavedReplies.isEmpty, isFinal: isFinal) } catch {
      complain(error)
      // The error is an event too, which must not wait for the next wake-up.
      try? store.save(engine.ledger, at: now)
    }
    warnOfWhatIsNotSaved()
    control.flush(at: now)
  }

  private func warnOfWhatIsNotSaved() {
    let over = unsavedReplies.prefix { $0.save <= store.gate.passed }
    if let trouble = store.liveTrouble { for reply in over { reply.addWarning?(trouble) } }
    unsavedReplies.removeFirst(over.count)
  }

  private func mendDirectory(at now: Time) {
    do {
      guard try directory.mendIfDue(at: now, control: control, shims: shimListener, log: log) else { return }
      store.move(to: statePlace)
      backends.hardware.touch?.relink()
    } catch {
      log("the runtime directory was removed, and cannot be made again: \(error)")
      // Only systemd may make it, and does so at each start.
      guard supervisor.isPresent, let stash = try? store.stash(engine.ledger) else { return }
      supervisor.store(stash, as: Self.stashName)
      exitStatus = 1
    }
  }

  private func stop() {
    supervisor.tell("STOPPING=1")
    directory.removeNodes()
    // Lines that have been written already may hold an alarm.
    let imagesEnd = Time.now + Self.shutdownGrace
    repeat {
      step(loop.wait(until: .earliest(nextWake, .now + .milliseconds(control.hasWork ? 10 : 0))))
      if .now > imagesEnd { backlog.drain(performNow) }
    } while control.hasWork && .now < imagesEnd + Self.shutdownGrace
    storageWorker.finishAll()
    saveAndReply(at: .now, isFinal: true)
    backends.close()
  }

  /// Editors either write the file or move a new one onto its name, so its directory is watched.
  private func reloadWhenConfigIsSaved() {
    let given = options.configPath ?? Config.defaultPath
    let path = Files.realPath(given) ?? given
    configMonitor = try? Inotify(loop: loop) { [unowned self] in if $0.name == path.lastComponent { reload(for: nil) } }
    configMonitor?.add(path.parentPath, mask: IN_CLOSE_WRITE | IN_MOVED_TO)
  }

  private func watchForEnd(of helper: LeaseHelper) {
    var hangUp: EventLoop.Watch?
    hangUp = try? loop.watch(helper.socket) { [unowned self] _ in
      hangUp = nil
      log("the lease helper and its keeper have both been killed; only a restart brings them back")
      if supervisor.isPresent { exitStatus = 1 }
    }
    hangUp?.interest = []
  }

  private func announceChanges() {
    let display = backends.current.status
    if !backends.current.isLooking, display != announcedDisplay {
      announcedDisplay = display
      if let outage = display.outage {
        log("no display: \(outage)")
      } else if let output = display.output {
        log(
          "display: \(output.backend.rawValue), \(display.outputs.map(\.size.description).joined(separator: " and "))")
      }
      announce(.display(status))
    }
    guard let trouble = backends.hardware.touch?.lastingTrouble, trouble != announcedTouchTrouble else { return }
    announcedTouchTrouble = trouble
    log("touch: \(trouble)")
  }

  private func trimWhenStill(at now: Time) {
    let revision = engine.stages.sceneRevision &+ counters[.commands, default: 0]
    if revision != stillness.revision { stillness = (revision, now + Self.trimDelay) }
    guard let due = stillness.trimAt, now >= due else { return }
    stillness.trimAt = nil
    engine.trim()
    let fonts = engine.theme.fonts
    fontWorker.run({ fonts.trim() }, then: { malloc_trim(0) })
  }
}
