/// Takes orders to the daemon, one at a time, and keeps in the spool those that it cannot take yet.
///
/// Each order has a name, which the daemon saves with the change that it made. So one that is sent again after a crash,
/// of either side, is not done twice.
package final class Courier {
  /// What became of an order. It is told `spooled` once at most, and then one of the others.
  package enum Outcome {
    case spooled(because: String)
    case answered(Reply)
    /// Neither the daemon nor the spool has it.
    case unavailable(String)
  }

  private final class Entry {
    var order: Order
    /// Unix time.
    let taken: Time
    let bytes: Int
    var tell: (Outcome) -> Void
    var isInSpool: Bool = false
    var isToldSpooled: Bool = false
    /// The daemon's queue was full, and nothing has closed since.
    var isParked: Bool = false

    init(_ order: Order, taken: Time, tell: @escaping (Outcome) -> Void) {
      self.order = order
      self.taken = taken
      self.tell = tell
      bytes =
        order.banner.map { [$0.title, $0.body, $0.icon, $0.image, $0.qr].reduce(512) { $0 + ($1?.utf8.count ?? 0) } }
        ?? 512
    }

    var name: String { Courier.prefix + (order.request.delivery ?? "") }
  }

  private static let prefix: String = "order/"
  private static let capacity: (orders: Int, bytes: Int) = (4096, 32 << 20)
  /// A sender is kept waiting for the daemon no longer than this.
  private static let patience: Time = .seconds(3)
  private static let retry: Time = .milliseconds(250)

  /// Called for each order that the daemon has taken, also one from before a restart.
  package var onDelivered: (Order, Reply) -> Void = { _, _ in }
  /// The events of the banners that orders wait for; nil when the daemon has gone.
  package var onEvent: (Event?) -> Void = { _ in }
  private let directory: String?
  private let maxAge: Time?
  private let spool: Spool
  private let loop: EventLoop
  private let log: Log
  private var entries: [Entry] = []
  private var heldBytes: Int = 0
  private var connection: DaemonLine?
  private var underWay: Entry?
  private var nextAttempt: Time = .zero
  /// Since when some sender has been waiting.
  private var awaitedSince: Time?
  private let run: String = String(UInt64.random(in: 0...(.max)), radix: 36)
  private var count: Int = 0

  package init(directory: String?, maxAge: Time?, spool: Spool, loop: EventLoop, log: Log) {
    self.directory = directory
    self.maxAge = maxAge
    self.spool = spool
    self.loop = loop
    self.log = log
    for (name, saved) in spool.all(withPrefix: Self.prefix) {
      let taken = Time.seconds(saved["taken"]?.text.flatMap { Double(decimal: $0) } ?? 0)
      guard let entry = try? Entry(Order(saved: saved), taken: taken, tell: { _ in }), entry.name == name else {
        log("a command in the spool is damaged, and was passed over")
        spool.set(name, to: nil)
        continue
      }
      entry.isInSpool = true
      entry.isToldSpooled = true
      entries.append(entry)
      heldBytes += entry.bytes
    }
  }

  package var nextWake: Time? {
    let attempt = connection == nil && !entries.isEmpty ? nextAttempt : nil
    return .earliest(attempt, awaitedSince.map { $0 + Self.patience })
  }

  /// With `spoolsFirst` it is put in the spool at once, for a sender who cannot be asked to try again.
  package func take(_ given: Order, spoolsFirst: Bool = false, tell: @escaping (Outcome) -> Void) {
    var order = given
    count += 1
    if !order.isQuery { order.request.delivery = "\(run)-\(count)" }
    let entry = Entry(order, taken: .epoch + .now, tell: tell)
    for old in entries where isSuperseded(old, by: order) { finish(old, with: Reply(.done)) }
    // News must leave room for alarms, and they for dismissals, which are what makes room.
    let slack = order.banner == nil ? 3 : order.isPlainlyAnAlarm ? 2 : 1
    guard entries.count < slack * Self.capacity.orders, heldBytes + entry.bytes <= slack * Self.capacity.bytes else {
      return tell(.unavailable("the spool is full, as the daemon is away or its queue is"))
    }
    entries.append(entry)
    heldBytes += entry.bytes
    if spoolsFirst { putInSpool(entry) }
    awaitedSince = awaitedSince ?? .now
  }

  /// Something has closed, so the daemon may have room.
  package func noteRoom() { for entry in entries { entry.isParked = false } }

  package func turn(at now: Time) {
    // The daemon must never have an order whose name the spool could lose, while the spool keeps the order.
    do { try spool.flush() } catch { log("the spool cannot be written: \(error)") }
    if connection == nil, !entries.isEmpty, now >= nextAttempt { connect(at: now) }
    if underWay == nil, let next = entries.first(where: { !$0.isParked }) { send(next) }
    if connection == nil {
      release(entries, because: "the daemon is away")
    } else if let awaitedSince, now >= awaitedSince + Self.patience {
      release(entries, because: "the daemon is slow to answer")
    }
    if connection == nil || entries.isEmpty || awaitedSince.map({ now >= $0 + Self.patience }) == true {
      awaitedSince = nil
    }
  }

  /// Of a camera's frames that wait, only the newest is of use.
  private func isSuperseded(_ old: Entry, by order: Order) -> Bool {
    let isOldFrame = old.order.banner?.image != nil && !old.order.isPlainlyAnAlarm && order.banner != nil
    return (old.isParked || isOldFrame) && isEnded(old, by: order)
  }

  /// A banner that waits for room must not show after a later command has ended it.
  private func isEnded(_ parked: Entry, by order: Order) -> Bool {
    guard let banner = parked.order.banner, parked !== underWay else { return false }
    switch order.request.command {
    case .dismiss(let id): return id == banner.id || id == banner.tag
    case .dismissAll: return banner.touch != .locked && banner.style != .badge
    case .show(let new, _): return new.id != nil && new.id == banner.id
    default: return false
    }
  }

  private func connect(at now: Time) {
    nextAttempt = now + Self.retry
    connection = try? DaemonLine(directory: directory, loop: loop) { [unowned self] in serveConnection() }
    noteRoom()
  }

  private func send(_ entry: Entry) {
    guard let connection else { return }
    var request = entry.order.request
    let waited = .epoch + .now - entry.taken
    if let maxAge, entry.isInSpool, waited > maxAge || waited < .seconds(-1) { request.isStale = true }
    underWay = entry
    do { try connection.send(request) } catch { disconnect() }
  }

  private func serveConnection() {
    do {
      try connection?.write()
      while let json = try connection?.receive() {
        if json["event"] != nil {
          if let event = Event(json: json) { onEvent(event) }
        } else if let entry = underWay {
          underWay = nil
          take(Reply(json: json), for: entry)
        }
      }
    } catch {
      disconnect()
    }
  }

  private func take(_ reply: Reply, for entry: Entry) {
    guard let refusal = reply.refusal, refusal.hasSuffix(Reply.queueIsFull) else { return finish(entry, with: reply) }
    let later = entries.drop { $0 !== entry }.dropFirst()
    if later.contains(where: { isEnded(entry, by: $0.order) }) { return finish(entry, with: Reply(.done)) }
    entry.isParked = true
    release([entry], because: refusal)
  }

  private func finish(_ entry: Entry, with answer: Reply) {
    let reply = Reply(answer.body, warnings: entry.order.request.warnings + answer.warnings)
    remove(entry)
    onDelivered(entry.order, reply)
    entry.tell(.answered(reply))
  }

  private func remove(_ entry: Entry) {
    guard let index = entries.firstIndex(where: { $0 === entry }) else { return }
    entries.remove(at: index)
    heldBytes -= entry.bytes
    if entry.isInSpool { spool.set(entry.name, to: nil) }
  }

  private func disconnect() {
    connection = nil
    underWay = nil
    nextAttempt = .now
    onEvent(nil)
  }

  private func putInSpool(_ entry: Entry) {
    guard !entry.isInSpool, !entry.order.isQuery else { return }
    entry.isInSpool = true
    spool.set(entry.name, to: entry.order.saved.adding(["taken": entry.taken.seconds]), syncs: true)
  }

  /// Lets the senders of these go, once the spool has their orders.
  private func release(_ held: [Entry], because reason: String) {
    let awaited = held.filter { !$0.isToldSpooled }
    awaited.forEach(putInSpool)
    var trouble: String?
    do { try spool.flush() } catch { trouble = "\(reason), and the spool cannot be written: \(error)" }
    for entry in awaited {
      entry.isToldSpooled = true
      guard entry.order.isQuery || trouble != nil else {
        entry.tell(.spooled(because: reason))
        continue
      }
      // An order that could not be written is still tried, for as long as the bridge runs.
      entry.tell(.unavailable(trouble ?? reason))
      entry.tell = { _ in }
      if entry.order.isQuery { remove(entry) }
    }
  }
}
