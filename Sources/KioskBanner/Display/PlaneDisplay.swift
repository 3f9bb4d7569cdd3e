import Glibc

/// Banners on a plane that is held still and redrawn in place. Every commit costs the app a frame, so there is
/// one to switch the plane on, one each time it must grow, and one to switch it off.
package final class PlaneDisplay: Display {
  private static let checkInterval: Time = .milliseconds(200)
  /// An empty plane stays this long, in case another banner follows.
  private static let emptyLife: Time = .milliseconds(200)
  /// A plane that is larger than a bar or a badge needs is made smaller after this long with no motion.
  private static let oversizeLife: Time = .seconds(30)
  private static let vblankPatience: Time = .milliseconds(100)

  package let backend: String
  package private(set) var health: DisplayHealth
  private let card: any KMS
  private let holder: Descriptor?
  private let errands: any Errands
  private let quirks: DriverQuirks
  private let mode: Mode
  private var watches: [EventLoop.Watch] = []

  /// The one on the plane, and during a commit the one that is about to be.
  private var buffers: [PlaneBuffer] = []
  private var isBusy: Bool = false
  private var isClosed: Bool = false
  private var nextCheck: Time = .zero
  private var frame: Frame?
  private var band: Rect = .empty
  private var presented: Time = .zero
  private var dirty: Rect = .empty

  private var beam: Beam
  private var pacer: Pacer
  private var scan: Time?
  private var vblankDeadline: Time?
  private var hasVblank: Bool = true

  /// `holder` becomes readable when the process that holds the display has gone. This blocks.
  package init(
    _ card: any KMS, backend: String, holder: Descriptor? = nil, options: Config.DisplayOptions, errands: any Errands
  ) throws {
    let state = try card.readState()
    guard state.isMaster else { throw Self.masterLost }
    guard let mode = state.mode else { throw Outage.dark }
    (self.card, self.backend, self.holder, self.errands, self.mode) = (card, backend, holder, errands, mode)
    (quirks, beam, pacer) = (DriverQuirks(card, options: options), Beam(mode: mode), Pacer(period: mode.period))
    health = state.isActive ? .on : .off
    guard state.isActive, !card.isPrimary else { return }
    let sample = Rect(x: 0, y: 0, width: mode.size.width, height: min(64, mode.size.height))
    card.destroy(try Self.testedBuffer(for: sample, on: card, mode: mode))
  }

  package var panel: Size { mode.size }
  package var orientation: Rotation { card.orientation }

  package var nextWake: Time? {
    .earliest(.earliest(beam.nextWake, pacer.nextWake), .earliest(vblankDeadline, isBusy ? nil : nextCheck))
  }

  package func start(on loop: EventLoop) throws {
    if let events = card.events { watches.append(try loop.watch(events) { [weak self] _ in self?.noteVblank() }) }
    guard let holder else { return }
    watches.append(try loop.watch(holder) { [weak self] _ in self?.health = .lost(Outage("the app has gone")) })
  }

  package func close() {
    (isClosed, watches, frame) = (true, [], nil)
    discard(buffers.count)
  }

  package func noteVblank() {
    if let time = card.takeVblank() { (scan, vblankDeadline) = (time, nil) }
  }

  package func service(at now: Time) {
    pacer.service(at: now)
    write(at: now)
    if let vblankDeadline, now >= vblankDeadline { (self.vblankDeadline, hasVblank) = (nil, false) }
    if !isBusy, now >= nextCheck {
      nextCheck = now + Self.checkInterval
      checkOutput(at: now)
    }
    tend()
  }

  package func beginFrame(at now: Time) -> Time? {
    // Late in a scan there is no time left to write the top of the screen before the beam is back.
    if let scan, (now - scan).micros < mode.period.micros * 3 / 4 {
      write(at: nil)
      return scan + mode.period
    }
    scan = nil
    guard vblankDeadline == nil else { return nil }
    if hasVblank, (try? card.requestVblank()) != nil {
      vblankDeadline = now + Self.vblankPatience
      return nil
    }
    write(at: nil)
    return pacer.beginFrame(at: now)
  }

  package func present(_ frame: Frame, damage: Damage, band: Rect, at now: Time) {
    (self.frame, self.band) = (frame, card.isPrimary ? Rect(size: panel) : band)
    if !damage.areas.isEmpty { presented = now }
    beam.begin(damage, scan: scan)
    scan = nil
    write(at: now)
    tend()
  }

  private func write(at now: Time?) {
    guard let frame else { return }
    beam.flush(at: now) { area in
      for buffer in buffers { frame.copy(area, to: buffer.surface) }
      if quirks.needsDirty { dirty = dirty.union(area) }
    }
  }

  /// Starts the next slow step that the plane needs, if none is under way.
  private func tend() {
    guard !isBusy, health == .on else { return }
    let covered = buffers.first?.surface.area ?? .empty
    if !covered.contains(band) { return place(covered.union(band)) }
    guard let buffer = buffers.first, !dirty.isEmpty, beam.isIdle else { return }
    let area = dirty.intersection(covered)
    dirty = .empty
    if !area.isEmpty { perform({ try? $0.markDirty(buffer, area: area) }, then: { _ in }) }
  }

  private func place(_ area: Rect) {
    let mode = mode
    let ours = buffers.first?.id ?? 0
    perform { card in
      guard [0, ours].contains(try card.readState().framebuffer) || card.isPrimary else { throw Self.planeTaken }
      return try Self.testedBuffer(for: area, on: card, mode: mode)
    } then: { [self] (made: PlaneBuffer) in
      var buffer = made
      buffer.surface.isStraight = quirks.isStraight
      buffers.append(buffer)
      guard !isClosed, let frame else { return discard(buffers.count) }
      frame.copy(frame.bounds, to: buffer.surface)
      perform({ try $0.commit(made, testOnly: false) }, then: { [self] in discard(buffers.count - 1) })
    }
  }

  private func checkOutput(at now: Time) {
    perform {
      try $0.readState()
    } then: { [self] (state: OutputState) in
      guard !isClosed else { return }
      if case .lost = health { return }
      guard state.isMaster else {
        health = .lost(Self.masterLost)
        return
      }
      guard state.mode == mode else {
        health = .lost(state.mode == nil ? .dark : Outage("the mode changed"))
        return
      }
      guard state.isActive else {
        (health, band) = (.off, .empty)
        return discard(buffers.count)
      }
      if health == .off { hasVblank = true }
      health = .on
      if let buffer = buffers.first { keep(buffer, found: state.framebuffer, stillFor: now - presented) }
    }
  }

  private func keep(_ buffer: PlaneBuffer, found: UInt32, stillFor stillness: Time) {
    let area = buffer.surface.area
    if band.isEmpty {
      if stillness >= Self.emptyLife { discard(buffers.count) }
    } else if found == 0 {
      perform({ try $0.commit(buffer, testOnly: false) }, then: { _ in })
    } else if found != buffer.id {
      health = .lost(Self.planeTaken)
    } else if stillness >= Self.oversizeLife, band != area, area.contains(band), !card.isPrimary {
      // Once is enough: a driver that wants the whole screen would only give the same again.
      presented = presented + .longest
      place(band)
    }
  }

  /// Frees the oldest buffers.
  private func discard(_ count: Int) {
    guard count > 0 else { return }
    let old = Array(buffers.prefix(count))
    let card = card
    buffers.removeFirst(count)
    errands.run({ old.forEach(card.destroy) }, then: { _ in })
  }

  private func perform<Value>(_ work: @escaping (any KMS) throws -> Value, then finish: @escaping (Value) -> Void) {
    let card = card
    isBusy = true
    errands.run {
      Result { try work(card) }
    } then: { [self] result in
      isBusy = false
      switch result {
      case .success(let value): finish(value)
      case .failure(let error): health = .lost(Outage(error))
      }
    }
  }

  /// A buffer that the driver has agreed to show: one for `area`, or else for the whole screen.
  private static func testedBuffer(for area: Rect, on card: any KMS, mode: Mode) throws -> PlaneBuffer {
    let buffer = try card.makeBuffer(for: area)
    let whole = Rect(size: mode.size)
    do {
      try card.commit(buffer, testOnly: true)
      return buffer
    } catch {
      card.destroy(buffer)
      if area == whole { throw Outage("the \(card.driver) driver refuses the overlay plane (\(error))") }
      return try testedBuffer(for: whole, on: card, mode: mode)
    }
  }

  private static var masterLost: Outage { Outage("the app has let go of the display") }
  private static var planeTaken: Outage { Outage("the app has taken the overlay plane") }
}
