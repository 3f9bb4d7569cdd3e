/// Has a display while there is something to show, and none otherwise: an idle daemon holds nothing of the app's
/// and needs no timer. When the display is lost it looks for another.
package final class DisplayKeeper {
  package struct Report: Equatable {
    package var outage: Outage? = Outage("the daemon has not looked for a display yet")
    package var backend: String?
    /// As the viewer sees it.
    package var size: Size?
    package var rotation: Rotation = .upright

    package var json: JSON {
      .compact([
        "display": outage.map { $0.isDark ? "off" : "none" } ?? "on", "reason": outage?.reason ?? "",
        "backend": backend ?? "none",
        "size": size.map { JSON.compact(["width": $0.width, "height": $0.height]) } ?? JSON.null,
        "rotation": Int(rotation.rawValue),
      ])
    }
  }

  private static let linger: Time = .seconds(1)
  private static let retries: ClosedRange<Time> = .milliseconds(50)...(.seconds(2))
  /// Our own opening and closing of nodes is reported too, and is no reason to look again.
  private static let echo: Time = .milliseconds(300)

  package private(set) var report: Report = Report()
  package private(set) var display: (any Display)?
  package private(set) var isLooking: Bool = false
  private let loop: EventLoop
  private let errands: any Errands
  private let clock: () -> Time
  private var source: any DisplaySource
  private var rotation: Rotation?
  private var wantedUntil: Time = .zero
  private var isNeeded: Bool = false
  private var isAwake: Bool = false
  private var nextLook: Time?
  private var delay: Time = retries.lowerBound
  private var attempt: Int32 = 0
  private var changed: Time = .zero
  private var waiters: [() -> Void]?

  package init(
    source: any DisplaySource, rotation: Rotation?, loop: EventLoop, errands: any Errands,
    clock: @escaping () -> Time = { .now }
  ) {
    self.clock = clock
    (self.source, self.rotation, self.loop, self.errands) = (source, rotation, loop, errands)
  }

  package var nextWake: Time? {
    let sleep = isAwake && !isNeeded && !isLooking && !source.isPermanent ? wantedUntil : nil
    return .earliest(display?.nextWake, .earliest(isLooking ? nil : nextLook, sleep))
  }

  package func use(_ source: any DisplaySource, rotation: Rotation?, at now: Time) {
    (self.source, self.rotation) = (source, rotation)
    close(at: now)
    (nextLook, wantedUntil) = (now, now + Self.linger)
  }

  /// Calls `body` once `report` is up to date, which after idling takes a look.
  package func whenKnown(at now: Time, _ body: @escaping () -> Void) {
    wantedUntil = now + Self.linger
    if !isAwake {
      (isAwake, waiters) = (true, [])
      look()
    }
    if waiters == nil { body() } else { waiters?.append(body) }
  }

  /// A device node came, went, or was opened or closed.
  package func hardwareChanged(at now: Time, isWatched: Bool) {
    guard now - changed > Self.echo, isAwake || isWatched else { return }
    if isWatched { wantedUntil = now + Self.linger }
    if display == nil || display?.backend == "fbdev" {
      (nextLook, delay) = (now + Self.retries.lowerBound, Self.retries.lowerBound)
    }
  }

  package func turn(at now: Time, isNeeded: Bool) {
    if isNeeded || self.isNeeded { wantedUntil = now + Self.linger }
    self.isNeeded = isNeeded
    display?.service(at: now)
    if case .lost(let outage)? = display?.health {
      // One that fails soon after each start is retried ever more slowly, and on another plane.
      if now - changed > Self.retries.upperBound {
        (delay, attempt, nextLook) = (Self.retries.lowerBound, 0, now)
      } else {
        backOff(at: now)
      }
      report = Report(outage: outage)
      close(at: now)
    }
    if let display {
      let turn = rotation ?? display.orientation
      report = Report(
        outage: display.health == .on ? nil : .dark, backend: display.backend, size: turn.turn(display.panel),
        rotation: turn)
    }
    guard !isLooking else { return }
    if now >= wantedUntil && !source.isPermanent {
      if isAwake { close(at: now) }
      (isAwake, nextLook, delay, attempt) = (false, nil, Self.retries.lowerBound, 0)
    } else if nextLook.map({ $0 <= now }) ?? !isAwake {
      isAwake = true
      look()
    }
  }

  package func close(at now: Time) {
    display?.close()
    (display, changed) = (nil, now)
  }

  private func look() {
    let source = source
    let attempt = attempt
    let isUpgrade = display != nil
    (isLooking, nextLook) = (true, nil)
    errands.run {
      Result { isUpgrade ? source.openBetter() : try source.open(attempt: attempt) }
    } then: { [self] result in
      isLooking = false
      guard source === self.source else {
        try? result.get()?.close()
        return look()
      }
      adopt(result, at: clock())
      turn(at: clock(), isNeeded: isNeeded)
      let ready = waiters ?? []
      waiters = nil
      for body in ready { body() }
    }
  }

  private func adopt(_ result: Result<(any Display)?, any Error>, at now: Time) {
    do {
      if let found = try result.get() {
        close(at: now)
        display = found
        try found.start(on: loop)
        if delay == Self.retries.lowerBound || found.backend != "fbdev" {
          nextLook = nil
          return
        }
      }
      // An app that has only just opened its card becomes master a little later.
      if display == nil || delay < Self.retries.upperBound { backOff(at: now) }
    } catch {
      close(at: now)
      report = Report(outage: (error as? LeaseFailure)?.outage ?? Outage(error))
      backOff(at: now)
    }
  }

  private func backOff(at now: Time) {
    (nextLook, delay, attempt) = (now + delay, min(delay + delay, Self.retries.upperBound), attempt &+ 1)
  }
}
