import CLinux
import Glibc

/// One touchscreen: when it is grabbed, and where each of its fingers goes.
final class TouchDevice {
  private enum Hold {
    case free
    case grabbed(EvdevState)
    case releasing
  }

  private enum Route {
    /// The app reads it directly, and the Stage never hears of it.
    case direct
    /// The Stage hears of it, and nothing is forwarded.
    case stage
    case clone
  }

  private static let linger: Time = .seconds(1)
  /// An app that is starting opens the device a little before the clone.
  private static let settling: Time = .milliseconds(150)
  private static let patience: Time = .seconds(5)
  private static let retry: Time = .milliseconds(250)

  let node: InputNode
  let shape: Clone.Shape
  /// The clone, or why there is none.
  var clone: Result<Clone, any Error> = .failure(Problem("it has no clone yet"))
  private let number: Int
  private let setting: TouchSetting
  private let deliver: (Touch) -> Bool
  private let reader: InputReader
  private let grab: Grab
  private var watch: EventLoop.Watch?

  private var hold: Hold = .free
  private var routes: [Int: Route] = [:]
  private var readers: Processes.Readers?
  /// When to ask again who reads the device; nil while the answer holds.
  private var readersDue: Time? = .zero
  private let opened: Time = .now
  private var isAsking: Bool = false
  private var isRefused: Bool = false
  /// Whether some reader may have missed events that we cannot name: at the start, an earlier run may have crashed.
  private var areReadersStale: Bool = true
  private var lastNeeded: Time = .zero
  private var notBefore: Time = .zero
  private(set) var nextWake: Time?
  /// The app does not read the clone, but that is so new that the app may not have heard of it yet.
  private(set) var isAwaitingApp: Bool = false

  /// `deliver` takes a touch in the calibrated unit square, and says whether it is ours.
  init(_ node: InputNode, number: Int, setting: TouchSetting, deliver: @escaping (Touch) -> Bool) throws {
    (self.node, self.number, self.setting, self.deliver) = (node, number, setting, deliver)
    let witness = try Descriptor(path: node.path, flags: O_RDWR | O_NONBLOCK)
    shape = try Clone.Shape(of: witness, isMouse: node.isMouse)
    reader = try InputReader(
      path: node.path, pointer: Point(x: witness.axis(ABS_X)?.unit ?? 0, y: witness.axis(ABS_Y)?.unit ?? 0))
    guard let device = reader.device, let events = reader.events else {
      throw Problem("libinput did not open \(node.path)")
    }
    grab = Grab(reader: device, witness: witness)
    watch = try setting.loop.watch(events) { [weak self] _ in self?.read() }
  }

  var isGone: Bool { reader.isGone }
  var isGrabbed: Bool { if case .free = hold { false } else { true } }

  /// Whether banners act on its touches with no grab.
  var isListening: Bool { trouble != nil || readers == .nobody }

  /// Why the device cannot be grabbed.
  var trouble: String? {
    if isRefused { return "another program has grabbed \(node.path), so banners cannot be touched; turn its grab off" }
    let shared = "banner taps reach the app too, because "
    switch (clone, readers) {
    case (.failure(let error), _):
      return shared + "no clone can be made (\(error)); load the uinput module, and give the daemon access to it"
    case (_, .starved(let pid)?): return shared + Processes.starvation(of: pid, reading: node.path)
    case (_, .unknown?):
      return shared + "the daemon may not see what the app reads; start it as root or with CAP_SYS_PTRACE"
    default: return nil
    }
  }

  /// Someone has opened or closed the device or its clone.
  func noteReadersChanged(isOpening: Bool, at now: Time) {
    readersDue = now + Self.settling
    if isOpening, isGrabbed { areReadersStale = true }
  }

  func turn(at now: Time, isWanted: Bool) {
    let isWanted = isWanted || setting.options.mode == .always
    if isWanted { lastNeeded = now }
    nextWake = nil
    if let due = readersDue, isWanted || isGrabbed, !isAsking {
      when(isGrabbed || (readers != .served && readers != .nobody) ? due : now, at: now, askWhoReads)
    }
    guard routes.isEmpty else { return }
    switch hold {
    case .releasing: break
    case .grabbed(let state):
      guard !isWanted || readers != .served else { break }
      when(max(notBefore, readers == .served ? lastNeeded + Self.linger : now), at: now) { release(restoring: state) }
    case .free:
      let mayGrab = isWanted && readers == .served && readersDue == nil && !isAsking
      if areReadersStale || mayGrab { when(notBefore, at: now) { prepare(grabbing: mayGrab, at: now) } }
    }
  }

  /// Lifts every finger, and lets go at once.
  func close() {
    for slot in routes.keys { route(.cancel, slot: slot, point: .zero, time: .now) }
    (try? clone.get())?.endFrame()
    if case .grabbed(let state) = hold { areReadersStale = !grab.release(restoring: state) || areReadersStale }
    kn_evdev_grab(grab.reader.raw, 0)
    if areReadersStale { _ = grab.refreshReaders() }
    (watch, hold) = (nil, .free)
  }

  private func when(_ due: Time, at now: Time, _ body: () -> Void) {
    if now >= due { body() } else { nextWake = .earliest(nextWake, due) }
  }

  private func askWhoReads() {
    readersDue = nil
    guard let clonePath = try? clone.get().path else { return }
    let (helper, path, isPublished) = (setting.helper, node.path, setting.options.mode == .always)
    isAsking = true
    setting.inquiries.run {
      helper.readers(of: path, clone: clonePath, isPublished: isPublished)
    } then: { [self] in
      (readers, isAsking) = ($0, false)
      if case .starved? = readers { isAwaitingApp = .now < opened + Self.patience } else { isAwaitingApp = false }
      if readers == .unknown || isAwaitingApp { readersDue = readersDue ?? .now + Self.patience }
    }
  }

  private func prepare(grabbing: Bool, at now: Time) {
    if areReadersStale { areReadersStale = !grab.refreshReaders() }
    if !areReadersStale {
      guard grabbing else { return }
      let attempt = grab.take {
        read()
        return routes.isEmpty
      }
      if case .refused = attempt { isRefused = true } else { isRefused = false }
      if case .taken(let state) = attempt {
        hold = .grabbed(state)
        return
      }
    }
    // A finger's lifting wakes the loop by itself, and ends this pause.
    notBefore = now + Self.retry
    nextWake = .earliest(nextWake, grabbing ? notBefore : nil)
  }

  private func release(restoring state: EvdevState) {
    let grab = grab
    hold = .releasing
    watch?.interest = []
    setting.releases.run {
      grab.release(restoring: state)
    } then: { [self] isReleased in
      hold = isReleased ? .free : .grabbed(state)
      watch?.interest = .reading
      notBefore = isReleased ? .zero : .now + Self.retry
      let before = lastNeeded
      read()
      // A finger that landed as we let go may have been half ours.
      if isReleased, lastNeeded != before { areReadersStale = true }
    }
  }

  private func read() {
    let target = isGrabbed ? try? clone.get() : nil
    reader.read { input in
      switch input {
      case .contact(let phase, let slot, let point, let time):
        (lastNeeded, notBefore) = (.now, .zero)
        route(phase, slot: slot, point: point, time: time)
      case .hover(let point): target.map { $0.hover(at: place(point, on: $0)) }
      case .other(let event): target?.add(event)
      case .frame: target?.endFrame()
      }
    }
  }

  private func route(_ phase: Touch.Phase, slot: Int, point: Point, time: Time) {
    let touch = Touch(phase, finger: number << 8 | slot & 0xFF, point: node.calibration.apply(to: point), time: time)
    if phase == .down {
      // While a grab is only waiting for its moment the app gets the touch, so a banner must not act on it as well.
      routes[slot] = isGrabbed ? (deliver(touch) ? .stage : .clone) : isListening ? .stage : .direct
      if !isGrabbed, routes[slot] == .stage { _ = deliver(touch) }
    } else if let route = routes[slot], route != .direct {
      _ = deliver(touch)
    }
    if routes[slot] == .clone, let target = try? clone.get() {
      target.add(phase, slot: slot, at: place(point, on: target))
    }
    if phase == .up || phase == .cancel { routes[slot] = nil }
  }

  /// Where a touch must be on the clone for the app to put it where it would have put the real one.
  private func place(_ point: Point, on clone: Clone) -> Point {
    clone.calibration == node.calibration ? point : clone.calibration.undo(node.calibration.apply(to: point))
  }
}

extension Processes {
  package static func starvation(of pid: pid_t, reading path: String) -> String {
    "\(name(of: pid)) reads \(path) but not its clone; set mode = always under [touch], and point the app at the touch link in the runtime directory"
  }
}
