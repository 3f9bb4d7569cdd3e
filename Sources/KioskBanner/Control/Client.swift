import Glibc

/// Why a banner could not be shown or followed.
public enum BannerError: Error, Equatable, Sendable, CustomStringConvertible {
  /// No daemon is listening at this socket.
  case noDaemon(socket: String)
  /// This user may not use this socket.
  case permissionDenied(socket: String)
  /// The daemon went away, or stopped answering.
  case disconnected
  /// The request was wrong or impossible, for this reason.
  case refused(String)

  /// What happened, and what to do about it.
  public var description: String {
    switch self {
    case .noDaemon(let socket):
      "no daemon is listening at \(socket.printable); start one with `systemctl start kiosk-notify` or `kiosk-notify daemon`, or name its directory with --dir"
    case .permissionDenied(let socket):
      "no permission to use \(socket.printable); join the group that owns it (adduser USER kiosk-notify) and log in again"
    case .disconnected: "the daemon has gone, or does not answer; see its log"
    case .refused(let reason): reason
    }
  }

  init(_ error: any Error) { self = error as? BannerError ?? .refused("\(error)") }

  /// Runs `body`, giving whatever it throws this type.
  static func wrapping<Value>(_ body: () throws -> Value) throws(BannerError) -> Value {
    do { return try body() } catch { throw BannerError(error) }
  }
}

/// A connection to the daemon. One thread may send while another receives.
package final class Client {
  package static let patience: Time = .seconds(10)

  package let socket: Descriptor
  private var framer: LineFramer = LineFramer(limit: 512 << 20)
  private var early: [JSON] = []

  package init(directory: String?) throws(BannerError) {
    let path = RuntimeDirectory.path(given: directory) + "/socket"
    do {
      let socket = try UnixAddress.socket()
      var limit = timeval(tv_sec: Self.patience.micros / 1_000_000, tv_usec: 0)
      setsockopt(socket.raw, SOL_SOCKET, SO_SNDTIMEO, &limit, socklen_t(MemoryLayout<timeval>.size))
      try check(try UnixAddress(path).withPointer { connect(socket.raw, $0, $1) }, path)
      self.socket = socket
    } catch {
      throw (error as? SystemError)?.isDenial == true ? .permissionDenied(socket: path) : .noDaemon(socket: path)
    }
  }

  package func send(_ command: JSON) throws(BannerError) {
    var rest = command.lineBytes[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes { Glibc.send(socket.raw, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL)) }
      if count < 0 && errno != EINTR { throw .disconnected }
      rest = rest.dropFirst(max(0, count))
    }
  }

  /// Sends a command and returns its reply. Events that come first are kept for `receive`.
  @discardableResult
  package func request(_ command: JSON) throws(BannerError) -> JSON {
    // A daemon that turns a client away says why before it hangs up, so the reply is read even if sending fails.
    try? send(command)
    while let message = try read(within: Self.patience) {
      if message["event"] == nil { return try Self.accepted(message) }
      early.append(message)
    }
    throw .disconnected
  }

  package static func accepted(_ reply: JSON) throws(BannerError) -> JSON {
    guard reply["ok"] == .bool(true) else { throw .refused(reply["error"]?.text ?? reply.line) }
    return reply
  }

  /// The next reply or event; nil if none comes within `limit`.
  package func receive(within limit: Time?) throws(BannerError) -> JSON? {
    if let event = takeEarlyEvent() { return event }
    return try read(within: limit)
  }

  /// An event that came before the last reply.
  package func takeEarlyEvent() -> JSON? { early.isEmpty ? nil : early.removeFirst() }

  /// Waits for whole lines, and returns all that have come, unparsed.
  package func receiveLines() throws(BannerError) -> [UInt8] {
    var lines: [UInt8] = []
    while true {
      while case .command(let line)? = framer.next() { lines += line + [0x0A] }
      guard lines.isEmpty else { return lines }
      try fill()
    }
  }

  private func read(within limit: Time?) throws(BannerError) -> JSON? {
    while true {
      if case .command(let line)? = framer.next() {
        return try .some(BannerError.wrapping { try JSON(parsing: line, valueLimit: .max) })
      }
      guard socket.waitUntilReadable(for: limit) else { return nil }
      try fill()
    }
  }

  private func fill() throws(BannerError) {
    guard let bytes = try? socket.read(upTo: 65536), !bytes.isEmpty else { throw .disconnected }
    framer.append(bytes)
  }
}

extension JSON {
  /// The warnings of a reply.
  package var warnings: [String] { self["warnings"]?.items.compactMap(\.text) ?? [] }
}

extension Banner {
  /// The banner as a command for the daemon, which may not open the caller's files: an icon that is one is read here.
  package func command(follows: Bool, warnings: inout [String]) -> JSON {
    var banner = self
    (banner.title, banner.body) = (title.asBannerText, body.asBannerText)
    if let icon, IconLoader.isImage(icon), isLocal(icon) {
      do {
        banner.icon = try IconLoader(directories: [], isConfined: false).load(icon, longestSide: Limits.imageSide)
          .dataURI(isSymbolic: IconLoader.isSymbolic(icon))
      } catch {
        warnings.append("\(error)")
        banner.icon = title.trimmed.isEmpty && body.trimmed.isEmpty ? "bell" : nil
      }
    }
    return banner.json.adding(["wait": follows ? true : nil])
  }

  private func isLocal(_ icon: String) -> Bool {
    guard !IconLoader.isData(icon) else { return icon.utf8.count > Limits.commandBytes * 3 / 4 }
    // A relative path that is not here may be beneath the daemon's icon-dirs.
    guard let path = IconLoader.path(in: icon) else { return Files.status(icon)?.kind == S_IFREG }
    return path.hasPrefix("/") || path.hasPrefix(".") || Files.status(path) != nil
  }
}
