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

/// All the touchscreens, as they come and go, and their clones.
final class TouchRouter {
  private let setting: TouchSetting
  private let deliver: (Touch) -> Bool
  private var devices: [TouchDevice] = []
  /// In the mode `always` a clone outlasts its device, since an app may have no other.
  private var clones: [(name: String, clone: Clone)] = []
  private var problem: String?
  private var wasWanted: Bool = false
  private var lastNumber: Int = 0
  private var monitors: [AnyObject?] = []

  init(_ setting: TouchSetting, deliver: @escaping (Touch) -> Bool) {
    (self.setting, self.deliver) = (setting, deliver)
    monitors = [
      HotplugMonitor(loop: setting.loop) { [weak self] in self?.scan() },
      try? NodeMonitor(directory: "input", loop: setting.loop) { [weak self] in self?.note($0) },
    ]
    scan()
  }

  private var isPermanent: Bool { setting.options.mode == .always }

  var nextWake: Time? { devices.reduce(nil) { .earliest($0, $1.nextWake) } }
  /// What does not work, with the remedy.
  var trouble: String? { problem ?? devices.lazy.compactMap(\.trouble).first }
  /// The same, less what should pass by itself in a moment.
  var lastingTrouble: String? { problem ?? devices.lazy.filter { !$0.isAwaitingApp }.compactMap(\.trouble).first }

  /// The share of `status`.
  var json: JSON {
    let state =
      devices.isEmpty
      ? "none"
      : devices.contains(where: \.isListening)
        ? "listening" : devices.contains(where: \.isGrabbed) ? "grabbed" : "ready"
    let list = devices.map { device in
      JSON.compact([
        "path": device.node.path, "name": device.node.name, "clone": try? device.clone.get().path,
        "grabbed": device.isGrabbed,
      ])
    }
    return .compact(["touch": state, "touch_reason": trouble, "touch_devices": list])
  }

  func turn(at now: Time, isWanted: Bool) {
    let lacksClone = isWanted && !wasWanted && devices.contains { (try? $0.clone.get()) == nil }
    if lacksClone || devices.contains(where: \.isGone) { scan() }
    wasWanted = isWanted
    for device in devices { device.turn(at: now, isWanted: isWanted) }
  }

  func close() {
    for device in devices { device.close() }
    for index in clones.indices { unlink(link(index)) }
    (devices, clones, monitors) = ([], [], [])
  }

  private func note(_ change: NodeMonitor.Change) {
    if change.path == "/dev/uinput" { scan() }
    guard change.isOpening || change.isClosing else { return }
    for device in devices where change.path == device.node.path || change.path == (try? device.clone.get())?.path {
      device.noteReadersChanged(isOpening: change.isOpening && change.path == device.node.path, at: .now)
    }
  }

  private func scan() {
    let nodes = InputNode.all
    var wanted: [InputNode] = []
    problem = nil
    do { wanted = try InputNode.choose(setting.options.device, among: nodes) } catch { problem = "\(error)" }
    devices.removeAll { device in
      guard device.isGone || !wanted.contains(device.node) else { return false }
      device.close()
      return true
    }
    for node in wanted where !devices.contains(where: { $0.node.path == node.path }) {
      do {
        lastNumber += 1
        devices.append(try TouchDevice(node, number: lastNumber, setting: setting, deliver: deliver))
      } catch {
        problem =
          "\(error)" + ((error as? SystemError)?.isDenial == true ? "; add the daemon's user to the input group" : "")
      }
    }
    for device in devices where (try? device.clone.get()) == nil {
      device.clone = Result { try clone(for: device.shape) }
      device.noteReadersChanged(isOpening: false, at: .zero)
    }
    for clone in devices.compactMap({ try? $0.clone.get() }) {
      clone.calibration = nodes.first { $0.path == clone.path }?.calibration ?? Calibration()
    }
  }

  private func clone(for shape: Clone.Shape) throws -> Clone {
    guard isPermanent else { return try Clone(shape, uinput: setting.helper.openUinput()) }
    let alike = clones.filter { $0.name.hasPrefix(shape.key + "-") }
    if let spare = alike.first(where: { entry in !devices.contains { (try? $0.clone.get()) === entry.clone } }) {
      return spare.clone
    }
    let name = "\(shape.key)-\(alike.count)"
    let kept = setting.supervisor.stored[name].flatMap { try? Clone(shape, adopting: $0) }
    let clone = try kept ?? Clone(shape, uinput: setting.helper.openUinput())
    if kept == nil { setting.supervisor.store(clone.file, as: name) }
    unlink(link(clones.count))
    symlink(clone.path, link(clones.count))
    clones.append((name, clone))
    return clone
  }

  private func link(_ index: Int) -> String { setting.directory + "/touch" + (index == 0 ? "" : String(index)) }
}
