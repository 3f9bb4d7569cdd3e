import BannerBridge

/// Tells a new message from one that the broker has sent before, and from one that may have waited there for long.
final class Inbox {
  private static let remembered: Int = 256
  /// If the marker does not come back, the broker's backlog has ended once it has been quiet for this long.
  private static let quiet: Time = .seconds(2)

  /// What arrives just after connecting, up to our marker, is the broker's backlog.
  private var backlog: (marker: String, hasSession: Bool, isStale: Bool, end: Time)?
  private let spool: Spool
  private let maxAge: Time?
  private var nextSlot: Int

  init(spool: Spool, maxAge: Time?) {
    self.spool = spool
    self.maxAge = maxAge
    nextSlot = (spool["slot"]?.integer ?? 0).clamped(to: 0...Self.remembered - 1)
  }

  var isCatchingUp: Bool { backlog != nil }
  var isStale: Bool { backlog?.isStale == true }
  var nextWake: Time? { backlog?.end }

  /// Returns the marker to publish.
  func noteConnection(hasSession: Bool, at now: Time) -> String {
    let contact = spool["contact"]?.text.flatMap { Double(decimal: $0) }.map(Time.seconds)
    // With no record of a contact, a session shows that there was one, at some unknown time.
    let absence = contact.map { .epoch + now - $0 }
    let isStale = maxAge.map { limit in absence.map { $0 > limit || $0 < .seconds(-1) } ?? hasSession } ?? false
    let marker = String(UInt64.random(in: 0...(.max)))
    // A new session numbers its messages from the start again.
    if !hasSession { for slot in 0..<Self.remembered { spool.set("receipt/\(slot)", to: nil) } }
    backlog = (marker, hasSession, isStale, now + Self.quiet)
    return marker
  }

  func noteMarker(_ payload: [UInt8]) { if payload == backlog.map({ Array($0.marker.utf8) }) { backlog = nil } }

  func noteLoss() { backlog = nil }

  /// Call it while connected. Up to now, nothing can have waited at the broker.
  func turn(at now: Time) {
    if let end = backlog?.end, now >= end { backlog = nil }
    if backlog == nil { spool.set("contact", to: (.epoch + now).wholeSecondsUp.json) }
  }

  /// Remembers a message, and says whether it is new.
  func isNew(_ message: Broker.Message, at now: Time) -> Bool {
    backlog?.end = now + Self.quiet
    let digest = Self.digest(of: Array(message.topic.utf8) + [0] + message.payload)
    let receipt = "\(message.number)/\(digest)".json
    if let backlog {
      // A new session is given the retained messages again, and an old one what it had not acknowledged.
      if !backlog.hasSession, message.isRetained, spool["retained/" + message.topic] == digest.json { return false }
      if backlog.hasSession, message.number != 0,
        (0..<Self.remembered).contains(where: { spool["receipt/\($0)"] == receipt })
      {
        return false
      }
    }
    if message.isRetained { spool.set("retained/" + message.topic, to: digest.json) }
    spool.set("receipt/\(nextSlot)", to: receipt)
    nextSlot = (nextSlot + 1) % Self.remembered
    spool.set("slot", to: nextSlot.json)
    return true
  }

  /// FNV-1a, which unlike Swift's own hash is the same in the next run.
  private static func digest(of bytes: [UInt8]) -> String {
    String(bytes.reduce(UInt64(0xCBF2_9CE4_8422_2325)) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }, radix: 36)
  }
}
