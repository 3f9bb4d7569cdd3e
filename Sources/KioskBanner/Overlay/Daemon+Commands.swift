import Glibc

/// What the daemon does with each command, and what it tells its clients.
extension Daemon {
  var status: JSON {
    let counts = JSON.compact([
      "commands": counters.commands, "errors": counters.errors, "shown": counters.shown, "closed": counters.closed,
      "dropped": counters.dropped, "frames": presenter.frames, "clients": control.clientCount,
    ])
    return presenter.keeper.report.json.adding(touch?.json ?? .compact(["touch": "off"])).adding(engine.stage.summary)
      .adding([
        "counters": counts, "uptime": (.now - started).micros / 1_000_000, "version": Release.version,
        "pid": Int(getpid()), "state_reason": store.trouble ?? store.foreseeTrouble(),
      ])
  }

  /// Takes a command from a sender.
  func accept(from connection: Connection, _ parsed: Result<Request, any Error>) {
    counters.commands += 1
    let reply = connection.reserveReply()
    do {
      let job = Job(try parsed.get(), from: connection, reply: reply)
      try classify(job)
      backlog.add(job, hasRoom: { control.hasRoom }, start: start)
      control.budget.backlog = backlog.footprint
    } catch {
      refuse(error, on: connection, in: reply)
    }
  }

  private func classify(_ job: Job) throws {
    switch job.request.command {
    case .show(let banner, _):
      let submission = try engine.submit(banner)
      let notice = engine.stage.preview(submission.banner)
      job.submission = submission
      job.priority = notice.isCritical ? .critical : notice.isSticky ? .sticky : .ordinary
      job.survivesDismissAll = notice.survivesDismissAll
    // An alarm may have to wait for a dismissal, which therefore waits for no image.
    case .dismiss, .dismissAll: job.priority = .critical
    default: break
    }
  }

  /// Does a command whose turn has come.
  func start(_ job: Job) {
    switch job.request.command {
    case .reload: reload(for: job)
    case .show: withDisplay(for: job) { [self] in prepare(job) }
    case .screenshot: withDisplay(for: job) { [self] in takeScreenshot(for: job) }
    case .status, .watch, .center: withDisplay(for: job) { [self] in performNow(job) }
    default: performNow(job)
    }
  }

  /// Does a command with no waiting for a display or a worker.
  func performNow(_ job: Job) {
    let command = job.request.command
    if let submission = job.submission { return show(submission, for: job) }
    answer(job) { warnings in
      command == .status ? status : try engine.perform(command, epoch: .epoch, warnings: &warnings)
    }
    guard command == .watch, !job.connection.isFIFO else { return }
    job.connection.isWatching = true
    job.connection.send(event: JSON.compact(["event": "ready"]).adding(status).lineBytes)
  }

  /// An idle daemon holds no display, so it has to look before it can say what shows.
  private func withDisplay(for job: Job, _ body: @escaping () -> Void) {
    presenter.keeper.whenKnown(at: engine.stage.now) { [self, state = job.state] in
      presenter.sync(&engine.stage)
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
    guard let preparation = job.submission.flatMap(engine.preparation) else { return performNow(job) }
    let worker = job.hasImage ? imageWorkers[job.priority.rawValue] : fontWorker
    worker.run(preparation) { [self, state = job.state] prepared in
      if job.state == state { show(prepared, for: job) }
    }
  }

  private func show(_ submission: Submission, for job: Job) {
    let connection = job.connection
    answer(job) { warnings in
      let (reply, arrival) = try engine.show(submission, warnings: &warnings)
      guard let arrival else { return reply }
      if arrival.isReplacement { control.noteReplacement(of: arrival.id, by: connection) }
      guard !connection.isFIFO else { return reply }
      if case .show(_, follows: true) = job.request.command { connection.followed.insert(arrival.id) }
      if let outage = presenter.keeper.report.outage {
        warnings.append("nothing can be displayed now, so the banner waits: \(outage.reason)")
      } else if engine.stage.isHeld(id: arrival.id) {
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
        adopt(try result.get())
        warnings += engine.theme.warnings
        log("reloaded the config")
        return .object([])
      }
    }
  }

  /// Ends a job, and replies on the socket. Where there is nobody to reply to, what went wrong is logged.
  private func answer(_ job: Job?, _ body: (inout [String]) throws -> JSON) {
    // A tap's events must be out before a command can give its banner's id to another.
    publishEvents()
    var warnings = job?.request.warnings ?? []
    let revision = engine.stage.revisions.durable
    do {
      let body = try body(&warnings)
      if let connection = job?.connection, let reply = job?.reply {
        connection.fill(reply, with: .reply(body, warnings: warnings))
        if engine.stage.revisions.durable != revision {
          unsavedReplies.append { connection.fill(reply, with: .reply(body, warnings: warnings + [$0])) }
        }
      } else {
        for warning in warnings { log(warning) }
      }
    } catch {
      refuse(error, on: job?.connection, in: job?.reply)
    }
    if let job { backlog.finish(job) }
    publishEvents()
  }

  private func refuse(_ error: any Error, on connection: Connection?, in reply: Outbox.Message?) {
    counters.errors += 1
    if let connection, let reply { connection.fill(reply, with: .refusal(error)) } else { complain(error) }
  }

  func complain(_ error: any Error) {
    log("\(error)")
    control.broadcast(.compact(["event": "error", "message": "\(error)"]))
  }

  func publishEvents() {
    for event in engine.stage.takeEvents() {
      var isLast = false
      if case .shown = event { counters.shown += 1 }
      if case .closed(_, let reason) = event {
        (isLast, counters.closed) = (true, counters.closed + 1)
        if reason == .dropped { counters.dropped += 1 }
      }
      control.broadcast(event.json, about: event.bannerID, isLast: isLast)
    }
  }
}
