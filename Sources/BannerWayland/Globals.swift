/// What a compositor offers.
final class Globals {
  /// The newest version of each that we understand.
  private static let versions: [String: Int] = [
    "wl_compositor": 4, "wl_subcompositor": 1, "wl_shm": 1, "wl_output": 4, "wl_seat": 5, "wp_viewporter": 1,
    "xdg_wm_base": 1,
    "zxdg_output_manager_v1": 3, "zwlr_layer_shell_v1": 1, "zwlr_output_power_manager_v1": 1,
  ]
  /// No machine has more outputs or seats than this.
  private static let most: Int = 32

  let display: Proxy
  private(set) var screens: [WaylandScreen] = []
  private(set) var seats: [Seat] = []
  /// It rises whenever a global comes or goes, or a screen changes.
  private(set) var revision: Int = 0
  var onSeat: (Seat) -> Void = { _ in }
  private let registry: Proxy
  private var singletons: [String: Proxy] = [:]

  init(on connection: WaylandConnection) {
    display = Proxy(displayOf: connection)
    registry = display.make("wl_registry", by: "get_registry", .new)
    registry.onEvent = { [unowned self] event in
      revision += 1
      let number = event.unsigned(0)
      if event.name == "global" { return add(event.text(1), number: number, version: event.unsigned(2)) }
      screens.removeAll { $0.number == number }
      seats.removeAll { $0.number == number }
    }
  }

  var compositor: Proxy? { singletons["wl_compositor"].flatMap { $0.version >= 4 ? $0 : nil } }
  var subcompositor: Proxy? { singletons["wl_subcompositor"] }
  var sharedMemory: Proxy? { singletons["wl_shm"] }
  var viewporter: Proxy? { singletons["wp_viewporter"] }
  var layerShell: Proxy? { singletons["zwlr_layer_shell_v1"] }
  var windowShell: Proxy? { singletons["xdg_wm_base"] }
  var powerManager: Proxy? { singletons["zwlr_output_power_manager_v1"] }

  private func add(_ name: String, number: Int, version offered: Int) {
    guard let known = Self.versions[name], offered >= 1, screens.count + seats.count < Self.most else { return }
    let version = min(known, offered)
    let proxy = registry.make(name, version: version, by: "bind", .number(number), .text(name), .number(version), .new)
    switch name {
    case "wl_output": screens.append(WaylandScreen(proxy, number: number) { [unowned self] in revision += 1 })
    case "wl_seat":
      let seat = Seat(proxy, number: number)
      seats.append(seat)
      onSeat(seat)
    case "xdg_wm_base":
      proxy.onEvent = { [unowned proxy] in proxy.send("pong", .number($0.unsigned(0))) }
      singletons[name] = proxy
    default: singletons[name] = proxy
    }
    guard let manager = singletons["zxdg_output_manager_v1"] else { return }
    for screen in screens { screen.follow(manager) }
  }
}
