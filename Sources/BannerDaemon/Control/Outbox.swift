import Glibc

/// What a client has yet to read. Replies leave in the order of their commands, whichever is ready first.
struct Outbox {
  /// A reply or an event. A reply has its place before it has its bytes.
  final class Message {
    fileprivate var bytes: [UInt8]?

    /// The save that it waits for.
    fileprivate var save: Int

    fileprivate init(_ bytes: [UInt8]?, save: Int) {
      self.bytes = bytes
      self.save = save
    }
  }

  private let gate: SaveGate
  /// Messages that may still change, or that wait behind one that is not ready.
  private var held: [Message] = []
  private var heldBytes: Int = 0
  private var bytes: [UInt8] = []
  private var sent: Int = 0
  private(set) var unreadEvents: Int = 0

  init(gate: SaveGate) { self.gate = gate }

  var unsent: Int { bytes.count - sent + heldBytes }
  /// Whether it holds something back only because that has yet to be saved.
  var isAwaitingSave: Bool { held.last.map { $0.bytes != nil && $0.save > gate.passed } ?? false }
  /// Whether the client's socket is too full to take what is ready.
  var isBlocked: Bool { sent < bytes.count }
  /// The memory that it has taken.
  var footprint: Int { bytes.capacity + heldBytes }

  mutating func reserveReply() -> Message {
    let reply = Message(nil, save: 0)
    held.append(reply)
    return reply
  }

  /// A reply may be filled again until it is written.
  mutating func fill(_ reply: Message, with json: JSON, waitsForSave: Bool) {
    reply.save = waitsForSave ? gate.next : 0
    let line = json.lineBytes
    heldBytes += line.count - (reply.bytes?.count ?? 0)
    reply.bytes = line
  }

  /// An event follows the replies to what has been done, and comes before the replies to what has not.
  mutating func add(event line: [UInt8], waitsForSave: Bool) {
    unreadEvents += line.count
    let place = held.lastIndex { $0.bytes != nil }.map { $0 + 1 } ?? 0
    held.insert(Message(line, save: waitsForSave ? gate.next : 0), at: place)
    heldBytes += line.count
  }

  /// Writes what the socket will take, and returns how much that was. It throws if nobody reads any more.
  mutating func write(to socket: Descriptor) throws -> Int {
    let ready = held.prefix { $0.bytes != nil && $0.save <= gate.passed }.compactMap(\.bytes)
    held.removeFirst(ready.count)
    for line in ready {
      heldBytes -= line.count
      if bytes.isEmpty { bytes = line } else { bytes += line }
    }
    let start = sent
    while isBlocked {
      let count = bytes[sent...].withUnsafeBytes { send(socket.raw, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL)) }
      if count < 0, errno == EAGAIN { break }
      if count < 0, errno != EINTR { throw SystemError("writing to a client") }
      sent += max(0, count)
    }
    let written = sent - start
    if sent > bytes.count - sent {
      bytes = Array(bytes[sent...])
      sent = 0
    }
    unreadEvents = min(unreadEvents, unsent)
    return written
  }
}
