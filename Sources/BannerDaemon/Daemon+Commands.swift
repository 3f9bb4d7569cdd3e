import Glibc

/// What the daemon does with each command, and what it tells its clients.
extension Daemon {
  var status: Status {
    var daemon = DaemonStatus()
    daemon.counters = counters
    daemon.counters[.frames] = presenter.frames
    daemon.counters[.clients] = control.clientCount
    daemon.uptimeSeconds = (.now - started).micros / 1_000_000
    daemon.pid = Int(getpid())
    daemon.stateTrouble = store.trouble ?? store.foreseeTrouble()
    daemon.shims = backends.hardware.shims.statuses
    let backend = backends.current
    return Status(display: backend.status, touch: backend.touchStatus, banners: engine.stages.status, daemon: daemon)
  }

  /// Takes a command from a sender.
  func accept(from connection: Connection, _ parsed: Result<Request, any Error>) {
    counters[.commands, default: 0] += 1
    let files = connection.takeAttachments()
    let reply = connection.reserveReply()
    do {
      let job = Job(try parsed.get(), from: connection, reply: reply)
      try classify(job, files: files)
      backlog.add(job, hasRoom: { control.hasRoom }, start: start)
      control.budget.backlog = backlog.footprint
    } catch {
      refuse(error, on: connection, in: reply)
    }
  }

  private func classify(_ job: Job, files: [Descriptor]) throws {
    switch job.request.command {
    case .show(let banner, _):
      let attached = job.request.attached
      var incoming = try engine.submit(banner, files: Dictionary(uniqueKeysWithValues: zip(attached, files)))
      for slot in attached.dropFirst(files.count) { incoming.drop(slot, because: "no descriptor came with the line") }
      let styled = engine.ledger.preview(incoming.banner)
      if job.request.isStale, !styled.isCritical, !styled.isSticky {
        incoming.skip(
          because: "the banner was dropped, because it is no alarm, and may have waited too long on its way")
      }
      job.incoming = incoming
      job.priority = styled.isCritical ? .critical : styled.isSticky ? .sticky : .ordinary
      job.survivesDismissAll = styled.survivesDismissAll
    case .picture(let id, let slot, let delivery):
      job.incoming = try engine.submit(picture: files.first, as: slot, id: id, delivery: delivery)
    case .attach: job.socket = files.first
    // An alarm may have to wait for a dismissal, which therefore waits for no image.
    case .dismiss, .dismissAll: job.priority = .critical
    default: break
    }
  }

  /// Does a command whose turn has come.
  func start(_ job: Job) {
    switch job.request.command {
    case .reload: reload(for: job)
    case .attach(let offer): attach(offer, for: job)
    case .show, .picture: withDisplay(for: job) { [self] in prepare(job) }
    case .screenshot: withDisplay(for: job) { [self] in takeScreenshot(for: job) }
    case .status, .watch, .watchInDetail, .center: withDisplay(for: job) { [self] in performNow(job) }
    default: performNow(job)
    }
  }

  /// Does a command with no waiting for a display or a worker.
  func performNow(_ job: Job) {
    let command = job.request.command
    if let incoming = job.incoming { return show(incoming, for: job) }
    answer(job) { warnings in
      command == .status ? .status(status) : try engine.perform(command, epoch: .epoch, warnings: &warnings)
    }
    if !job.connection.isFIFO { startWatching(job.connection, as: command) }
  }

  private func startWatching(_ connection: Connection, as command: Command) {
    switch command {
    case .watch: connection.send(event: Event.ready(status).json.lineBytes)
    case .watchInDetail(let since):
      let now = engine.ledger.unixNow
      let missed = since.map { store.journal.events(after: $0, at: now) } ?? []
      let ready = BannerEvent(.ready(status), seq: store.journal.nextSeq - 1, at: now)
      for event in missed + [ready] { connection.send(event: event.json.lineBytes) }
    default: return
    }
    connection.isWatching = true
    connection.wantsDetail = command != .watch
  }

  /// An idle daemon holds no display, so it has to look before it can say what shows.
  private func withDisplay(for job: Job, _ body: @escaping () -> Void) {
    backends.whenKnown(at: engine.stages.now) { [self, state = job.state] in
      presenter.follow(backends.current.outputs)
      if job.state == state { body() }
    }
  }

  private func takeScreenshot(for job: Job) {
    guard let encode = try? engine.screenshotJob() else { return performNow(job) }
    choreWorker.run {
      Result { try encode() }
    } then: { [self] result in
      answer(job) { _ in try result.get() }
    }
  }

  private func prepare(_ job: Job) {
    guard let preparation = job.incoming.flatMap(engine.preparation) else { return performNow(job) }
    let worker = job.hasImage ? imageWorkers[job.priority.rawValue] : fontWorker
    worker.run(preparation) { [self, state = job.state] prepared in
      if job.state == state { show(prepared, for: job) }
    }
  }

  private func show(_ incoming: IncomingBanner, for job: Job) {
    let connection = job.connection
    answer(job) { warnings in
      let (id, arrival) = try engine.show(incoming, warnings: &warnings)
      let reply = Reply.Body.banner(id: id, isSkipped: arrival == nil)
      guard let arrival else { return reply }
      if arrival.isReplacement { control.noteReplacement(of: arrival.id, by: connection) }
      guard !connection.isFIFO else { return reply }
      if case .show(_, follows: true) = job.request.command { connection.followed.insert(arrival.id) }
      if let outage = backends.current.status.outage {
        warnings.append("nothing can be displayed now, so the banner waits: \(outage.reason)")
      } else if engine.ledger.isHeld(id: arrival.id) {
        warnings.append("banners are paused, so this one waits; kiosk-notify resume shows it")
      }
      return reply
    }
  }

  /// With no job, a signal asked for it.
  func reload(for job: Job?) {
    let options = options
    func load() throws -> Theme {
      var reading = try Config.read(orUsual: options.configPath)
      guard reading.problems.isEmpty else { throw Problem(reading.problems.prefix(20).joined(separator: "; ")) }
      reading.config.display.backend = options.backend ?? reading.config.display.backend
      return Theme(reading)
    }
    choreWorker.run {
      Result { try Problem.about("the config was refused, and the old one stays", load) }
    } then: { [self] result in
      answer(job) { warnings in
        let storage = engine.theme.config.storage
        engine.use(try result.get())
        if engine.theme.config.storage != storage { store.move(to: statePlace) }
        backends.adopt(engine.theme.config)
        warnings += engine.theme.warnings
        log("reloaded the config")
        return .done
      }
    }
  }

  /// Ends a job, and replies on the socket. Where there is nobody to reply to, what went wrong is logged.
  func answer(_ job: Job?, _ body: (inout [String]) throws -> Reply.Body) {
    // A tap's events must be out before a command can give its banner's id to another.
    publishEvents()
    var warnings = job?.request.warnings ?? []
    let revision = engine.ledger.durableRevision
    do {
      let body = try doOnce(job?.request.delivery) { try body(&warnings) }
      if let connection = job?.connection, let reply = job?.reply {
        let waitsForSave = job?.isQuery == false
        connection.fill(reply, with: Reply(body, warnings: warnings), waitsForSave: waitsForSave)
        let hasChanged = engine.ledger.durableRevision != revision
        func addWarning(_ trouble: String) { connection.fill(reply, with: Reply(body, warnings: warnings + [trouble])) }
        if waitsForSave { unsavedReplies.append((store.gate.next, hasChanged ? addWarning : nil)) }
      } else {
        for warning in warnings { log(warning) }
      }
    } catch {
      refuse(error, on: job?.connection, in: job?.reply)
    }
    if let job { backlog.finish(job) }
    publishEvents()
  }

  /// A delivery that has been made already gets the same answer again, and changes nothing.
  private func doOnce(_ delivery: String?, _ perform: () throws -> Reply.Body) rethrows -> Reply.Body {
    guard let delivery else { return try perform() }
    if let made = engine.ledger.delivery(named: delivery) {
      return made.bannerID.map { .banner(id: $0, isSkipped: false) } ?? .done
    }
    let reply = Reply(try perform())
    if !reply.isSkipped { engine.ledger.noteDelivery(delivery, bannerID: reply.bannerID) }
    return reply.body
  }

  private func refuse(_ error: any Error, on connection: Connection?, in reply: Outbox.Message?) {
    counters[.errors, default: 0] += 1
    if let connection, let reply { connection.fill(reply, with: Reply(refusing: error)) } else { complain(error) }
  }

  func complain(_ error: any Error) {
    log("\(error)")
    announce(.error(message: "\(error)"))
  }

  /// Tells of something that is not the ledger's doing.
  func announce(_ event: Event) { control.broadcast(store.record(BannerEvent(event, at: engine.ledger.unixNow))) }

  func publishEvents() {
    for detailed in engine.ledger.takeDetailedEvents() {
      let event = detailed.event
      if case .shown = event { counters[.shown, default: 0] += 1 }
      if case .closed = event { counters[.closed, default: 0] += 1 }
      if case .closed(_, .dropped) = event { counters[.dropped, default: 0] += 1 }
      control.broadcast(store.record(detailed))
    }
  }
}
