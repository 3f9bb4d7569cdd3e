/// A fresh socket to a window system, and what must be said on it.
package struct ServerSocket {
  package let socket: Descriptor
  package let offer: SessionOffer

  init(_ socket: Descriptor, offer: SessionOffer) {
    self.socket = socket
    self.offer = offer
  }

  /// Connects to the one that this process's environment names.
  package init(to system: WindowSystem) throws {
    switch system {
    case .wayland: self.init(try WaylandBackend.connectToEnvironment(), offer: SessionOffer(.wayland))
    case .x11:
      let found = try XAddress.connectToEnvironment()
      self.init(found.socket, offer: found.offer)
    }
  }

  /// Those that this process's environment names, the better first.
  package static var systemsInEnvironment: [WindowSystem] {
    WindowSystem.allCases.filter { String(environment: $0.variable) != nil }
  }

  func makeBackend(options: WindowOptions, loop: EventLoop) throws -> any WindowBackend {
    switch offer.system {
    case .wayland: try WaylandBackend(socket: socket, options: options, loop: loop)
    case .x11: try X11Backend(socket: socket, offer: offer, options: options, loop: loop)
    }
  }
}
