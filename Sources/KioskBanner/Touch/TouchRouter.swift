import Glibc

/// What every touchscreen works with.
struct TouchSetting {
  let options: Config.TouchOptions
  let directory: String
  let loop: EventLoop
  /// The app gets no touch while a release waits, so it has a worker that does nothing else.
  let releases: any Errands
  let inquiries: any Errands
  let helper: LeaseHelper
  let supervisor: Supervisor
}

/// The touchscreens of the screen that shows banners, as they come and go.
final class TouchRouter {
  private let setting: TouchSetting
  private let deliver: (Touch) -> Bool
  private let clones: Clones
  private var devices: [TouchDevice] = []
  /// The connector that shows banners, as far as is known.
  private var output: String?
  private var problem: String?
  private var wasWanted: Bool = false
  private var lastNumber: Int = 0
  private var monitors: [AnyObject?] = []

  init(_ setting: TouchSetting, output: String?, deliver: @escaping (Touch) -> Bool) {
    self.setting = setting
    self.output = output
    self.deliver = deliver
    clones = Clones(setting)
    clones.onTaken = { [weak self] in self?.inspectClones(among: InputNode.all) }
    monitors = [
      HotplugMonitor(loop: setting.loop) { [weak self] in self?.scan() },
      try? NodeMonitor(directory: "input", loop: setting.loop) { [weak self] in self?.note($0) },
    ]
    scan()
  }

  var nextWake: Time? { devices.reduce(nil) { .earliest($0, $1.nextWake) } }
  /// What does not work, with the remedy, less what should pass by itself in a moment.
  var lastingTrouble: String? { problem ?? settledDevices.lazy.compactMap(\.trouble).first }

  private var settledDevices: [TouchDevice] { devices.filter { !$0.forwarding.isAwaitingApp } }

  /// The share of `status`. What will pass in a moment matters only while something touchable shows.
  var json: JSON {
    let trouble = wasWanted ? problem ?? devices.lazy.compactMap(\.trouble).first : lastingTrouble
    let isListening = wasWanted ? devices.contains(where: \.isListening) : settledDevices.contains { $0.trouble != nil }
    let state =
      devices.isEmpty
      ? "none"
      : isListening
        ? "listening" : devices.contains(where: \.isGrabbed) ? "grabbed" : "ready"
    let list = devices.map { device in
      JSON.compact([
        "path": device.node.path, "name": device.node.name, "clone": device.forwarding.clone?.path,
        "grabbed": device.isGrabbed,
      ])
    }
    return .compact(["touch": state, "touch_reason": trouble, "touch_devices": list])
  }

  func turn(at now: Time, isWanted: Bool, output current: String?) {
    let hasMoved = current != nil && current != output
    output = current ?? output
    if hasMoved || devices.contains(where: \.isGone) { scan() }
    if isWanted, !wasWanted { retryClones() }
    wasWanted = isWanted
    for device in devices { device.turn(at: now, isWanted: isWanted) }
  }

  /// Some program has opened a card.
  func noteDisplayOpened(at now: Time) { for device in devices { device.forwarding.noteDisplayOpened(at: now) } }

  /// The runtime directory has been made anew.
  func relink() { clones.relink() }

  func close() {
    for device in devices { device.close() }
    clones.close()
    devices = []
    monitors = []
  }

  private func note(_ change: NodeMonitor.Change) {
    if change.path == "/dev/uinput" { retryClones() }
    guard change.isOpening || change.isClosing else { return }
    for device in devices where change.path == device.node.path || change.path == device.forwarding.clone?.path {
      device.noteReadersChanged(at: .now)
    }
  }

  private func retryClones() { for device in devices { device.forwarding.retryClone() } }

  private func scan() {
    let nodes = InputNode.all
    var wanted: [InputNode] = []
    problem = nil
    do { wanted = try choose(among: nodes) } catch { problem = "\(error)" }
    devices.removeAll { device in
      guard device.isGone || !wanted.contains(device.node) else { return false }
      device.close()
      return true
    }
    GrabRecord.removeAll(in: setting.directory, except: nodes)
    for node in wanted where !devices.contains(where: { $0.node.path == node.path }) {
      do {
        lastNumber += 1
        devices.append(try TouchDevice(node, number: lastNumber, setting: setting, clones: clones, deliver: deliver))
      } catch {
        let isDenial = (error as? SystemError)?.isDenial == true
        problem = "\(error)" + (isDenial ? "; add the daemon's user to the input group" : "")
      }
    }
    inspectClones(among: nodes)
  }

  /// A device that the config names is taken wherever udev puts it.
  private func choose(among nodes: [InputNode]) throws -> [InputNode] {
    let candidates = try InputNode.choose(setting.options.device, among: nodes)
    guard setting.options.device == nil else { return candidates }
    let screens = Screens(output: output)
    let touchscreens = candidates.filter { !$0.isMouse }.map(\.place)
    let owners = candidates.map { screens.ownership(of: $0.place, among: $0.isMouse ? [] : touchscreens) }
    let ours = zip(candidates, owners).filter { $1 == .ours }.map(\.0)
    let remedy = "name it with device under [touch], or set WL_OUTPUT on it in a udev rule"
    if owners.contains(.unknown) {
      problem = "there are several screens and touchscreens, and nothing says which has the banners; \(remedy)"
    } else if ours.isEmpty {
      problem = "every touchscreen belongs to another screen or seat; if one is the banners', \(remedy)"
    }
    return ours
  }

  /// The app goes by what udev says of the clone, and a rule for the real device may not match it.
  private func inspectClones(among nodes: [InputNode]) {
    let screens = Screens(output: output)
    for device in devices {
      guard let clone = device.forwarding.clone else { continue }
      let twin = nodes.first { $0.path == clone.path }
      clone.calibration = twin?.calibration ?? Calibration()
      device.forwarding.isCloneAstray = twin.map { !screens.treatsAlike($0.place, device.node.place) } ?? false
    }
  }
}
