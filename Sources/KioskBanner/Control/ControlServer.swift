import CLinux
import Glibc

/// Takes commands from the FIFO and the socket's clients in turn, and sends them events.
final class ControlServer {
  /// How long commands may keep the loop from frames and touches.
  private static let budget: Time = .milliseconds(3)
  /// All that unfinished commands may hold between them.
  private static let heldLimit: Int = 16 << 20

  private let loop: EventLoop
  private let log: Log
  private let listener: Descriptor
  private var listening: EventLoop.Watch?
  private var acceptAgain: Time?
  private var connections: [Connection] = []
  private var cursor: Int = 0

  init(fifo: Descriptor, listener: Descriptor, loop: EventLoop, log: Log) throws {
    (self.listener, self.loop, self.log) = (listener, loop, log)
    try add(fifo, isFIFO: true)
    listening = try loop.watch(listener) { [weak self] _ in self?.accept() }
  }

  var clientCount: Int { connections.count - 1 }
  var isWatched: Bool { connections.contains(where: \.isWatching) }
  var hasWork: Bool { connections.contains { $0.isBusy || $0.nextWake != nil } }
  var nextWake: Time? { connections.reduce(acceptAgain) { .earliest($0, $1.nextWake) } }

  func serve(at now: Time, _ perform: (Connection, Result<Request, any Error>) -> Void) {
    if let acceptAgain, now >= acceptAgain {
      self.acceptAgain = nil
      listening?.interest = .reading
    }
    var idle = 0
    while idle < connections.count {
      cursor = (cursor + 1) % connections.count
      let connection = connections[cursor]
      guard let piece = connection.next(at: now) else {
        idle += 1
        continue
      }
      idle = 0
      perform(connection, Result { try piece.request() })
      if .now - now > Self.budget { break }
    }
    if connections.reduce(0, { $0 + $1.framer.heldBytes }) > Self.heldLimit,
      let largest = connections.max(by: { $0.framer.heldBytes < $1.framer.heldBytes }), largest.abandonCommand()
    {
      perform(largest, .failure(Problem("too many long commands are arriving at once; this one was skipped")))
    }
  }

  /// Sends an event to the watchers, and to those who follow its banner.
  func broadcast(_ event: @autoclosure () -> JSON, about id: String? = nil, isLast: Bool = false) {
    var line: [UInt8]?
    for connection in connections where connection.isWatching || !connection.followed.isEmpty {
      let follows = id.map { isLast ? connection.followed.remove($0) != nil : connection.followed.contains($0) }
      guard connection.isWatching || follows == true else { continue }
      line = line ?? event().lineBytes
      connection.send(event: line ?? [])
    }
  }

  /// Tells those who were waiting on a banner that someone else has replaced it.
  func noteReplacement(of id: String, by sender: Connection) {
    for connection in connections where connection !== sender && connection.followed.remove(id) != nil {
      connection.send(event: JSON.compact(["event": "replaced", "id": id]).lineBytes)
    }
  }

  func flush() {
    for connection in connections where connection.flush() {
      log("a client left \(Limits.unreadBytes >> 20) MiB of events unread, and was disconnected")
    }
    connections.removeAll { !$0.isFIFO && $0.isFinished }
  }

  private func add(_ descriptor: Descriptor, isFIFO: Bool) throws {
    let connection = Connection(descriptor, isFIFO: isFIFO)
    connection.watch = try loop.watch(descriptor) { [weak connection] in connection?.note($0) }
    // Its first command has usually come already.
    connection.note(.reading)
    connections.append(connection)
  }

  private func accept() {
    for _ in 0..<16 {
      do {
        let client = try Descriptor(kn_accept(listener.raw), "accepting a client")
        guard clientCount >= Limits.clients else {
          try add(client, isFIFO: false)
          continue
        }
        let refusal = Connection(client, isFIFO: false)
        refusal.send(reply: .refusal(Problem("the daemon has \(Limits.clients) clients already; close some of them")))
        _ = refusal.flush()
      } catch {
        guard (error as? SystemError)?.code != EAGAIN else { return }
        // With no descriptor to spare the listener stays readable, and would spin the loop.
        log("\(error)")
        listening?.interest = []
        acceptAgain = .now + .milliseconds(200)
        return
      }
    }
  }
}

extension JSON {
  static func refusal(_ error: any Error) -> JSON { .compact(["ok": false, "error": "\(error)"]) }

  static func reply(_ body: JSON, warnings: [String]) -> JSON {
    JSON.compact(["ok": true]).adding(body).adding(["warnings": warnings.isEmpty ? nil : warnings])
  }
}
