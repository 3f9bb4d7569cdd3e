import BannerDaemon
import Glibc

/// The Desktop Notifications specification, version 1.2, on top of the daemon's socket.
///
/// A notification's number is its banner's id, so that one number means one banner on the bus, the socket and the
/// command line. Repeats share a banner, and so its number. While the daemon is away we choose the numbers, from a
/// range of our own.
final class Relay {
  private struct Live {
    let id: String
    /// Its app and its stack tag.
    var tag: [String?]?
    var hasDefault: Bool
    /// How many callers have this number. The banner is theirs until the last of them closes it.
    var holders: Int = 1
  }

  private struct Unsent {
    let number: UInt32
    let banner: Banner
    let isAlarm: Bool
  }

  private struct Call {
    let message: BusMessage
    let notification: Notification?
  }

  private enum ClosedReason: UInt32 {
    case expired = 1
    case byUser, byCall, undefined
  }

  private static let name: String = "org.freedesktop.Notifications"
  private static let capabilities: [String] =
    ["body", "body-markup", "actions", "icon-static", "x-kde-origin-name"] + Hint.tagNames
  private static let retry: Time = .milliseconds(250)
  private static let ownNumbers: Range<UInt32> = 500_000_000..<1_000_000_000
  private static let mostUnsent: Int = 1024
  private static let readAhead: Int = 64

  private let bus: Bus
  private let directory: String?
  private let log: Log = Log()
  private var client: Client?
  private var calls: [Call] = []
  private var live: [UInt32: Live] = [:]
  /// Oldest first.
  private var unsent: [Unsent] = []
  /// Ids that were closed while the daemon was away. It may bring them back from its saved state.
  private var stale: [String] = []

  /// With `waitsForName`, another notification daemon is no error, and we take over when it ends.
  init(directory: String?, waitsForName: Bool = false) throws {
    bus = try Bus(owning: Self.name, waits: waitsForName)
    self.directory = directory
  }

  /// Serves until the bus has gone, or `end` is readable.
  func run(until end: Descriptor?) throws {
    while bus.isConnected {
      let call = nextCall()
      if let call { answer(call) }
      let isBusy = catchUp() || call != nil
      if !isBusy, end?.waitUntilReadable(for: .zero) == true { return }
      let limit = isBusy ? .zero : client == nil && needsDaemon ? Self.retry : nil
      guard bus.isConnected else { break }
      waitUntilReadable(anyOf: [bus.descriptor, client?.socket.raw ?? -1, end?.raw ?? -1], for: limit)
    }
    if end == nil { throw Problem("the session bus has gone") }
  }

  private var needsDaemon: Bool { !live.isEmpty || !stale.isEmpty }

  /// In order, except that a new critical notification does not wait for the images of others.
  private func nextCall() -> Call? {
    while calls.count < Self.readAhead, let message = bus.nextMessage() {
      guard message.isCall else { continue }
      let isNotify = message.member == "Notify" && message.signature == Notification.signature
      calls.append(Call(message: message, notification: isNotify ? Notification(message.values) : nil))
    }
    guard let first = calls.first else { return nil }
    let urgent = calls.firstIndex { call in
      guard let notification = call.notification else { return false }
      return notification.banner.urgency == .critical && notification.replaces == 0 && notification.banner.tag == nil
    }
    return calls.remove(at: first.notification?.hasImage == true ? urgent ?? 0 : 0)
  }

  private func answer(_ call: Call) {
    let message = call.message
    if let notification = call.notification { return notify(notification, replyingTo: message) }
    switch (message.member, message.signature) {
    case ("CloseNotification", "u"): withdraw(UInt32(clamping: message.values[0].number ?? 0), replyingTo: message)
    case ("GetCapabilities", ""): bus.reply(to: message, .texts(Self.capabilities))
    case ("GetServerInformation", ""):
      bus.reply(to: message, .text("kiosk-notify"), .text("kiosk-notify"), .text(Release.version), .text("1.2"))
    case ("Introspect", ""): bus.reply(to: message, .text(Self.introspection))
    case ("Ping", ""): bus.reply(to: message)
    case ("GetMachineId", ""):
      guard let id = Bus.machineID else { return bus.refuse(message, as: "FileNotFound", "this machine has no id") }
      bus.reply(to: message, .text(id))
    default: bus.refuse(message, as: "UnknownMethod", "there is no method \(message.member)(\(message.signature))")
    }
  }

  private func notify(_ notification: Notification, replyingTo call: BusMessage) {
    var warnings: [String] = []
    let banner = notification.finishedBanner(warnings: &warnings)
    for warning in warnings { log(warning) }
    var replaced = notification.replaces == 0 ? nil : notification.replaces
    if let number = replaced, live[number]?.holders ?? 0 > 1 {
      // The others who share the banner have not asked for it to change.
      live[number]?.holders -= 1
      replaced = nil
    }
    if client == nil { try? connect() }
    _ = catchUp()
    do {
      let id = replaced.map { live[$0]?.id ?? String($0) }
      guard let reply = try deliver(banner, as: id) else {
        return bus.reply(to: call, .unsigned(try keep(banner, for: notification, replacing: replaced)))
      }
      let number = note(notification, id: reply.bannerID ?? "", replacing: replaced)
      bus.reply(to: call, .unsigned(number))
      if reply.isSkipped { close(number, reason: .undefined) }
    } catch {
      log("\(error)")
      bus.refuse(call, as: "Failed", "\(error)")
    }
  }

  /// Records that a notification has the banner `id`, and gives its number.
  private func note(_ notification: Notification, id: String, replacing replaced: UInt32?) -> UInt32 {
    let number = replaced ?? live.first { $0.value.id == id }?.key ?? UInt32(id) ?? freeNumber()
    let tag = notification.banner.tag.map { [notification.banner.app, $0] }
    let isRepeat = replaced == nil && tag == nil
    let others = isRepeat ? live[number]?.holders ?? 0 : 0
    live[number] = Live(id: id, tag: tag, hasDefault: notification.hasDefault, holders: others + 1)
    return number
  }

  private func freeNumber() -> UInt32 {
    // At random, because banners that an earlier relay numbered may still be live.
    let number = UInt32.random(in: Self.ownNumbers)
    return live[number] == nil ? number : freeNumber()
  }

  /// Keeps a notification until the daemon is back, and gives its number.
  private func keep(_ banner: Banner, for notification: Notification, replacing replaced: UInt32?) throws -> UInt32 {
    let tagged = banner.tag.flatMap { tag in live.first { $0.value.tag == [banner.app, tag] }?.key }
    let number = replaced ?? tagged ?? unsent.first { $0.banner == banner }?.number ?? freeNumber()
    unsent.removeAll { $0.number == number }
    if unsent.count >= Self.mostUnsent {
      guard let oldest = unsent.first(where: { !$0.isAlarm }) else {
        throw Problem("the daemon is away, and \(Self.mostUnsent) alarms are waiting for it already")
      }
      close(oldest.number, reason: .undefined)
    }
    let id = live[number]?.id ?? String(number)
    stale.removeAll { $0 == id }
    unsent.append(Unsent(number: number, banner: banner, isAlarm: notification.isAlarm))
    return note(notification, id: id, replacing: replaced)
  }

  private func withdraw(_ number: UInt32, replyingTo call: BusMessage) {
    guard let entry = live[number] else { return bus.refuse(call, as: "Failed", "there is no notification \(number)") }
    if entry.holders > 1 {
      live[number]?.holders -= 1
    } else {
      stale.append(entry.id)
      close(number, reason: .byCall)
      _ = catchUp()
    }
    bus.reply(to: call)
  }

  private func deliver(_ banner: Banner, as id: String?) throws -> Reply? {
    var named = banner
    named.id = id
    return try deliver(.show(named, follows: false))
  }

  /// Sends a command, and returns its reply; nil if the daemon is away. It throws if the daemon refuses.
  private func deliver(_ command: Command) throws -> Reply? {
    guard let client else { return nil }
    // Events that came before the reply are about whatever had the id before.
    defer { while let event = client.takeEarlyEvent() { handle(event) } }
    do {
      let reply = try client.request(command)
      for warning in reply.warnings { log(warning) }
      return reply
    } catch {
      if case .refused = error { throw error }
      log("\(error)")
      self.client = nil
      return nil
    }
  }

  /// Does what is owed to the daemon and takes its events. It says whether there was any.
  private func catchUp() -> Bool {
    if client == nil, needsDaemon { try? connect() }
    while let id = stale.last, (try? deliver(.dismiss(id: id))) != nil { stale.removeLast() }
    var didSomething = false
    while client != nil, let next = unsent.first {
      didSomething = true
      do {
        guard let reply = try deliver(next.banner, as: live[next.number]?.id) else { break }
        unsent.removeFirst()
        if reply.isSkipped { close(next.number, reason: .undefined) }
      } catch {
        log("\(error)")
        close(next.number, reason: .undefined)
      }
    }
    do {
      while let event = try client?.nextEvent() {
        handle(event)
        didSomething = true
      }
    } catch {
      log("\(error)")
      client = nil
    }
    return didSomething
  }

  /// What the daemon no longer has was lost in its restart.
  private func connect() throws {
    let fresh = try Client(directory: directory)
    try fresh.request(.watch)
    if !live.isEmpty {
      let ids = Set(try fresh.request(.list).banners.map(\.id))
      for (number, entry) in live where isSent(number) && !ids.contains(entry.id) { close(number, reason: .undefined) }
    }
    client = fresh
  }

  private func isSent(_ number: UInt32) -> Bool { !unsent.contains { $0.number == number } }

  private func handle(_ event: Event) {
    guard let id = event.bannerID, let (number, entry) = live.first(where: { $0.value.id == id }), isSent(number) else {
      return
    }
    if case .action(_, let key) = event { bus.emit("ActionInvoked", .unsigned(number), .text(key)) }
    guard case .closed(_, let reason) = event else { return }
    if reason == .tapped, entry.hasDefault { bus.emit("ActionInvoked", .unsigned(number), .text("default")) }
    switch reason {
    case .expired: close(number, reason: .expired)
    case .tapped, .swiped, .action: close(number, reason: .byUser)
    case .dismissed: close(number, reason: .byCall)
    case .dropped: close(number, reason: .undefined)
    }
  }

  private func close(_ number: UInt32, reason: ClosedReason) {
    unsent.removeAll { $0.number == number }
    guard live.removeValue(forKey: number) != nil else { return }
    bus.emit("NotificationClosed", .unsigned(number), .unsigned(reason.rawValue))
  }

  private static var introspection: String {
    func member(_ kind: String, _ name: String, takes: [String] = [], gives: [String] = []) -> String {
      let arguments = takes.map { "<arg type=\"\($0)\"/>" } + gives.map { "<arg type=\"\($0)\" direction=\"out\"/>" }
      return "<\(kind) name=\"\(name)\">\(arguments.joined())</\(kind)>"
    }
    let members = [
      member("method", "Notify", takes: ["s", "u", "s", "s", "s", "as", "a{sv}", "i"], gives: ["u"]),
      member("method", "CloseNotification", takes: ["u"]), member("method", "GetCapabilities", gives: ["as"]),
      member("method", "GetServerInformation", gives: ["s", "s", "s", "s"]),
      member("signal", "NotificationClosed", gives: ["u", "u"]), member("signal", "ActionInvoked", gives: ["u", "s"]),
    ]
    return "<node><interface name=\"\(name)\">\(members.joined())</interface></node>"
  }
}
