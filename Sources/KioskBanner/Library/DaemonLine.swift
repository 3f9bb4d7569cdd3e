import CLinux
import Glibc

/// One connection, shared by a centre's banners. A thread of its own reads it, so their events never pile up unread.
final class DaemonLine: @unchecked Sendable {
  typealias Answer = (reply: JSON, ending: Ending?)

  private let client: Client
  private let bell: Descriptor
  private let lock: Lock = Lock()
  private var answer: Answer?
  private var endings: [String: Ending] = [:]

  init(directory: String?) throws(BannerError) {
    client = try Client(directory: directory)
    bell = try BannerError.wrapping { try Descriptor(eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK)), "eventfd") }
    try BannerError.wrapping { try startThread { self.listen() } }
  }

  func hangUp() { shutdown(client.socket.raw, Int32(SHUT_RDWR)) }

  /// Nil if the line was dead before the command could be sent. One request may be under way at a time.
  func request(_ command: JSON) throws(BannerError) -> Answer? {
    guard (try? client.send(command)) != nil else {
      hangUp()
      return nil
    }
    _ = bell.waitUntilReadable(for: Client.patience)
    bell.drain()
    let found: Answer? = lock {
      defer { answer = nil }
      return answer
    }
    guard let found else {
      hangUp()
      throw .disconnected
    }
    return (try Client.accepted(found.reply), found.ending)
  }

  private func listen() {
    while let message = try? client.receive(within: nil) { take(message) }
    hangUp()
    for ending in endings.values { ending.resolve(.failure(BannerError.disconnected)) }
    eventfd_write(bell.raw, 1)
  }

  private func take(_ message: JSON) {
    let id = message["id"]?.text
    switch (message["event"]?.text, id) {
    case (nil, _):
      let ending = id.map { id in message["skipped"] == nil ? endings[id] ?? Ending() : Ending() }
      if message["skipped"] != nil { ending?.resolve(.success(.skipped)) } else if let id { endings[id] = ending }
      lock { answer = (message, ending) }
      eventfd_write(bell.raw, 1)
    case ("action", let id?): endings[id]?.resolve(.success(.pressed(message["key"]?.text ?? "")))
    case ("replaced", let id?): endings.removeValue(forKey: id)?.resolve(.success(.replaced))
    case ("closed", let id?):
      let reason = message["reason"]?.text.flatMap(CloseReason.init(rawValue:)) ?? .dismissed
      endings.removeValue(forKey: id)?.resolve(.success(.closed(reason)))
    default: break
    }
  }
}
