import Glibc

/// What the app has missed during a grab, kept in a file so that the next run can undo it if this one dies.
struct GrabRecord {
  private static let prefix: String = "touch-"

  private let appValues: [Int32]
  private let deviceValues: [Int32]

  init(appView: EvdevState, device: EvdevState) {
    appValues = appView.values
    deviceValues = device.values
  }

  /// The file has a line of numbers for each of the two states.
  init?(file path: String) {
    let lines = (Files.text(path) ?? "").split(separator: "\n").map {
      $0.split(separator: " ").compactMap { Int32($0) }
    }
    guard lines.count == 2, lines[0].count == lines[1].count else { return nil }
    appValues = lines[0]
    deviceValues = lines[1]
  }

  static func path(for node: InputNode, in directory: String) -> String { "\(directory)/\(prefix)\(node.kernelName)" }

  /// Removes the records of devices that have been unplugged.
  static func removeAll(in directory: String, except nodes: [InputNode]) {
    let kept = nodes.map { prefix + $0.kernelName }
    for name in Files.names(in: directory) where name.hasPrefix(prefix + "input") && !kept.contains(name) {
      unlink("\(directory)/\(name)")
    }
  }

  /// If it cannot be saved, a crash costs one misplaced tap at worst.
  func save(to path: String) {
    let lines = [appValues, deviceValues].map { $0.map(String.init).joined(separator: " ") + "\n" }
    try? Files.replace(path, with: Array(lines.joined().utf8))
  }

  /// What the app believes now. It has heard of each value that has changed since the grab ended, and of no other.
  func appView(givenDevice device: EvdevState) -> EvdevState {
    var values = device.values
    guard values.count == appValues.count else { return device }
    for index in values.indices where values[index] == deviceValues[index] { values[index] = appValues[index] }
    var view = device
    view.values = values
    return view
  }
}
