import Glibc
import KioskBanner

extension Subcommand {
  static var dbus: Subcommand {
    Subcommand(
      name: "dbus",
      summary: "Serve desktop notifications on the session bus. Each is relayed to the daemon, which may come and go.",
      examples: ["dbus-run-session -- sh -c 'kiosk-notify dbus & exec my-kiosk-app'"]
    ) { arguments in
      let relay = try Relay(directory: arguments["dir"])
      try say("ready")
      try relay.run()
    }
  }
}

/// The Desktop Notifications specification, version 1.2, on top of the daemon's socket.
private final class Relay {
  private struct Live {
    /// The banner's id, once the daemon has told us or if we chose it.
    var id: String?
    var hasDefault: Bool
    /// The command, while it has yet to reach the daemon.
    var unsent: JSON?
  }

  private static let name: String = "org.freedesktop.Notifications"
  private static let retry: Time = .milliseconds(250)
  private static let expired: UInt32 = 1, byUser: UInt32 = 2, byCall: UInt32 = 3, undefined: UInt32 = 4

  private let bus: Bus
  private let directory: String?
  private let log: Log = Log()
  private var client: Client?
  private var live: [UInt32: Live] = [:]
  /// Ids that were closed while the daemon was away. It may bring them back from its saved state.
  private var stale: [String] = []
  private var lastNumber: UInt32 = 0

  init(directory: String?) throws { (bus, self.directory) = (try Bus(owning: Self.name), directory) }

  func run() throws {
    while bus.isConnected {
      let call = bus.nextMessage()
      if let call, call.isCall { answer(call) }
      let isBusy = catchUp() || call != nil
      let limit = isBusy ? .zero : client == nil && !(live.isEmpty && stale.isEmpty) ? Self.retry : nil
      if bus.isConnected { waitUntilReadable(anyOf: [bus.descriptor, client?.socket.raw ?? -1], for: limit) }
    }
    throw Problem("the session bus has gone")
  }

  private func answer(_ call: BusMessage) {
    switch (call.member, call.signature) {
    case ("Notify", Notification.signature):
      guard live.count < 4 * Limits.waiting else {
        return bus.refuse(call, as: "LimitsExceeded", "too many notifications are waiting")
      }
      if client == nil { try? connect() }
      let number = accept(Notification(call.values))
      // The caller must learn the number before any signal about it, so only the sending is done first.
      var refusal: String?
      do { refusal = try deliver(number) } catch { client = nil }
      if let refusal { bus.refuse(call, as: "Failed", refusal) } else { bus.reply(to: call, .unsigned(number)) }
    case ("CloseNotification", "u"):
      let number = UInt32(clamping: call.values[0].number ?? 0)
      bus.reply(to: call)
      if let id = live[number]?.id { stale.append(id) }
      close(number, reason: Self.byCall)
    case ("GetCapabilities", ""):
      bus.reply(
        to: call, .texts(["body", "actions", "icon-static", "x-dunst-stack-tag", "x-canonical-private-synchronous"]))
    case ("GetServerInformation", ""):
      bus.reply(to: call, .text("kiosk-notify"), .text("kiosk-notify"), .text(Release.version), .text("1.2"))
    case ("Introspect", ""): bus.reply(to: call, .text(Self.introspection))
    default: bus.refuse(call, as: "UnknownMethod", "there is no method \(call.member)(\(call.signature))")
    }
  }

  private func accept(_ notification: Notification) -> UInt32 {
    var banner = notification.banner
    var warnings = notification.warnings
    let tagged = banner.id.flatMap { tag in live.first { $0.value.id == tag }?.key }
    var number = notification.replaces != 0 ? notification.replaces : tagged ?? 0
    while number == 0 {
      lastNumber &+= 1
      if live[lastNumber] == nil { number = lastNumber }
    }
    if let tagged, tagged != number { close(tagged, reason: Self.undefined) }
    if let old = live[number]?.id, banner.id != nil, old != banner.id { stale.append(old) }
    // A repeat shares the first one's banner, and must not replace it.
    let isShared = live.contains { $0.key != number && $0.value.id == live[number]?.id }
    banner.id = banner.id ?? (isShared ? nil : live[number]?.id)
    stale.removeAll { $0 == banner.id }
    live[number] = Live(
      id: banner.id, hasDefault: notification.hasDefault, unsent: banner.command(follows: false, warnings: &warnings))
    for warning in warnings { log(warning) }
    return number
  }

  /// Sends a notification's command, and returns the daemon's reason if it refuses.
  private func deliver(_ number: UInt32) throws -> String? {
    guard let client, let command = live[number]?.unsent else { return nil }
    do throws(any Error) {
      let reply = try client.request(command)
      // Events that came before this reply are about whatever had the id before.
      while let event = client.takeEarlyEvent() { handle(event) }
      live[number]?.id = reply["skipped"] == nil ? reply["id"]?.text : nil
      live[number]?.unsent = nil
      for warning in reply.warnings { log(warning) }
      return nil
    } catch BannerError.refused(let reason) {
      log(reason)
      live[number] = nil
      return reason
    }
  }

  /// Does what is owed to the daemon and takes its events. It says whether there was any.
  private func catchUp() -> Bool {
    var didSomething = false
    do {
      if client == nil, !(live.isEmpty && stale.isEmpty) { try connect() }
      while let client, let id = stale.last {
        // A repeat shares its banner with the first.
        if !live.values.contains(where: { $0.id == id && $0.unsent == nil }) {
          try client.request(.compact(["cmd": "dismiss", "id": id]))
        }
        stale.removeLast()
      }
      for number in live.keys.sorted() {
        let isRefused = try deliver(number) != nil
        if isRefused { bus.emit("NotificationClosed", .unsigned(number), .unsigned(Self.undefined)) }
        if let entry = live[number], entry.id == nil, entry.unsent == nil { close(number, reason: Self.undefined) }
        didSomething = didSomething || isRefused
      }
      while let event = try client?.receive(within: .zero) {
        handle(event)
        didSomething = true
      }
    } catch {
      if client != nil { log("\(error)") }
      client = nil
    }
    return didSomething
  }

  /// What the daemon no longer has was lost in its restart.
  private func connect() throws {
    let fresh = try Client(directory: directory)
    try fresh.request(.compact(["cmd": "watch"]))
    let ids = Set(try fresh.request(.compact(["cmd": "list"]))["banners"]?.items.compactMap { $0["id"]?.text } ?? [])
    for (number, entry) in live where entry.unsent == nil && !ids.contains(entry.id ?? "") {
      close(number, reason: Self.undefined)
    }
    client = fresh
  }

  private func handle(_ event: JSON) {
    guard let id = event["id"]?.text else { return }
    let reason = event["reason"]?.text.flatMap(CloseReason.init(rawValue:))
    for (number, entry) in live where entry.id == id && entry.unsent == nil {
      if let key = event["key"]?.text ?? (reason == .tapped && entry.hasDefault ? "default" : nil) {
        bus.emit("ActionInvoked", .unsigned(number), .text(key))
      }
      switch reason {
      case .expired: close(number, reason: Self.expired)
      case .tapped, .swiped, .action: close(number, reason: Self.byUser)
      case .dismissed: close(number, reason: Self.byCall)
      case .dropped: close(number, reason: Self.undefined)
      case nil: break
      }
    }
  }

  private func close(_ number: UInt32, reason: UInt32) {
    if live.removeValue(forKey: number) != nil { bus.emit("NotificationClosed", .unsigned(number), .unsigned(reason)) }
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
