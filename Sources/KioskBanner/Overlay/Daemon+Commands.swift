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
        "pid": Int(getpid()),
      ])
  }

  func perform(for connection: Connection, _ parsed: Result<Request, any Error>) {
    counters.commands += 1
    let request: Request
    do { request = try parsed.get() } catch { return answer(connection) { _ in throw error } }
    let earlier = pendingShows.concerning(request.command)
    switch request.command {
    case .reload: reload(for: connection, warnings: request.warnings)
    case .show(let banner, _):
      let pending = pendingShows.add(id: banner.id)
      after(earlier, for: connection) { [self] in
        withDisplay(for: connection) { [self] in show(request, for: connection) { self.pendingShows.finish(pending) } }
      }
    case .status, .watch, .center, .screenshot:
      withDisplay(for: connection) { [self] in performNow(request, for: connection) }
    default: after(earlier, for: connection) { [self] in performNow(request, for: connection) }
    }
  }

  private func after(_ earlier: [PendingShows.Entry], for connection: Connection, _ body: @escaping () -> Void) {
    connection.isBusy = true
    pendingShows.after(earlier) {
      connection.isBusy = false
      body()
    }
  }

  /// An idle daemon holds no display, so it has to look before it can say what shows.
  private func withDisplay(for connection: Connection, _ body: @escaping () -> Void) {
    connection.isBusy = true
    presenter.keeper.whenKnown(at: engine.stage.now) { [self] in
      connection.isBusy = false
      presenter.sync(&engine.stage)
      body()
    }
  }

  private func performNow(_ request: Request, for connection: Connection) {
    if request.command == .screenshot, let picture = try? engine.screenshot() {
      return offLoop(for: connection) {
        Result { try Engine.screenshotReply(picture) }
      } then: { [self] result in
        answer(connection, warnings: request.warnings) { _ in try result.get() }
      }
    }
    answer(connection, warnings: request.warnings) { warnings in
      request.command == .status ? status : try engine.perform(request.command, epoch: .epoch, warnings: &warnings)
    }
    guard request.command == .watch, !connection.isFIFO else { return }
    connection.isWatching = true
    connection.send(event: JSON.compact(["event": "ready"]).adding(status).lineBytes)
  }

  private func show(_ request: Request, for connection: Connection, then done: @escaping () -> Void) {
    guard case .show(let banner, let follows) = request.command else { return done() }
    func finish(_ submission: Engine.Submission) {
      defer { done() }
      answer(connection, warnings: request.warnings) { warnings in
        let (reply, arrival) = try engine.show(submission, warnings: &warnings)
        guard let arrival else { return reply }
        if arrival.isReplacement { control.noteReplacement(of: arrival.id, by: connection) }
        guard !connection.isFIFO else { return reply }
        if follows { connection.followed.insert(arrival.id) }
        if let outage = presenter.keeper.report.outage {
          warnings.append("nothing can be displayed now, so the banner waits: \(outage.reason)")
        } else if engine.stage.isHeld(id: arrival.id) {
          warnings.append("banners are paused, so this one waits; kiosk-notify resume shows it")
        }
        return reply
      }
    }
    do {
      let submission = try engine.submit(banner)
      guard let preparation = engine.preparation(for: submission) else { return finish(submission) }
      offLoop(for: connection, isAlarm: submission.banner.urgency == .critical, preparation, then: finish)
    } catch {
      answer(connection) { _ in throw error }
      done()
    }
  }

  /// With no connection, a signal asked for it.
  func reload(for connection: Connection?, warnings: [String] = []) {
    let options = options
    func load() throws -> Theme {
      var (config, problems) = try Config.read(orUsual: options.configPath)
      guard problems.isEmpty else { throw Problem(problems.prefix(20).joined(separator: "; ")) }
      config.display.backend = options.backend ?? config.display.backend
      return Theme(config)
    }
    offLoop(for: connection) {
      Result { try Problem.about("the config was refused, and the old one stays", load) }
    } then: {
      [self] result in
      answer(connection, warnings: warnings) { warnings in
        adopt(try result.get())
        warnings += engine.theme.warnings
        log("reloaded the config")
        return .object([])
      }
    }
  }

  /// The connection's next command waits for this one, so that each sender's order holds.
  private func offLoop<Value>(
    for connection: Connection?, isAlarm: Bool = false, _ work: @escaping () -> Value,
    then finish: @escaping (Value) -> Void
  ) {
    connection?.isBusy = true
    (isAlarm ? alarmWorker : worker).run(work) { value in
      connection?.isBusy = false
      finish(value)
    }
  }

  /// Replies on the socket. Where there is nobody to reply to, what went wrong is logged.
  private func answer(_ connection: Connection?, warnings given: [String] = [], _ body: (inout [String]) throws -> JSON)
  {
    // A tap's events must be out before a command can give its banner's id to another.
    publishEvents()
    var warnings = given
    let client = connection?.isFIFO == false ? connection : nil
    do {
      let reply = try body(&warnings)
      if let client {
        client.send(reply: .reply(reply, warnings: warnings))
      } else {
        for warning in warnings { log(warning) }
      }
    } catch {
      counters.errors += 1
      if let client { client.send(reply: .refusal(error)) } else { complain(error) }
    }
    publishEvents()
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
