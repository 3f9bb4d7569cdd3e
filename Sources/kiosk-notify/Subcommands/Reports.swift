import Glibc
import KioskBanner

/// The subcommands that ask the daemon something.
extension Subcommand {
  static var list: Subcommand {
    Subcommand(
      name: "list", summary: "List the banners that show or wait.", flags: [.json],
      examples: ["kiosk-notify list --json | jq -r '.[].id'"]
    ) {
      try report($0, "list", key: "banners", heads: ["ID", "STATE", "URGENCY", "STYLE"]) { banner in
        ["id", "state", "urgency", "style"].map { banner[$0]?.text ?? "" }
      }
    }
  }

  static var history: Subcommand {
    Subcommand(
      name: "history", summary: "List closed banners, newest first.", flags: [.json], examples: ["kiosk-notify history"]
    ) {
      try report($0, "history", key: "history", heads: ["TIME", "ID", "REASON"]) { banner in
        let ending = ["reason", "key"].compactMap { banner[$0]?.text }.joined(separator: ": ")
        let reason = banner["replaced"] == nil ? ending : "replaced"
        return [localTime(banner["time"]?.integer ?? 0), banner["id"]?.text ?? "", reason]
      }
    }
  }

  static var status: Subcommand {
    Subcommand(
      name: "status", summary: "Say how the display, touch and the queue stand.", flags: [.json],
      examples: ["kiosk-notify status"]
    ) { arguments in
      let status = try arguments.request(["cmd": "status"]).removing("ok")
      if arguments.has("json") { return try say(status.line) }
      func text(_ key: String, in object: JSON? = status) -> String { object?[key]?.text ?? "" }
      let screen =
        "\(text("backend")), \(text("width", in: status["size"]))x\(text("height", in: status["size"])), turned \(text("rotation"))°"
      let counters = status["counters"]?.members.map { "\($0.name) \($0.value.line)" } ?? []
      let trouble = status["state_reason"]?.text.map { [["state", $0]] } ?? []
      try say(
        table: [
          ["display", "\(text("display")): \(text("display") == "on" ? screen : text("reason"))"],
          ["touch", ["touch", "touch_reason"].compactMap { status[$0]?.text }.joined(separator: ": ")],
          ["banners", "\(text("visible")) visible, \(text("waiting")) waiting, \(text("history")) in history"],
          ["paused", status["paused"] == .bool(true) ? "yes" : "no"],
          ["center", text("center") + (status["center_locked"] == .bool(true) ? ", locked" : "")],
          [
            "bar",
            status["bar"]?["title"]?.text.map { "\($0), at depth \(text("depth", in: status["bar"]))" } ?? "none",
          ],
          ["counters", counters.joined(separator: ", ")],
          ["daemon", "version \(text("version")), pid \(text("pid")), up \(text("uptime")) s"],
        ] + trouble)
    }
  }

  static var watch: Subcommand {
    Subcommand(
      name: "watch", summary: "Print events as JSON lines. It starts with ready, and exits 1 if the daemon goes.",
      examples: ["kiosk-notify watch | jq --unbuffered 'select(.event == \"action\")'"]
    ) { arguments in
      let client = try arguments.connect()
      try client.request(.compact(["cmd": "watch"]))
      while true { try writeAll(client.receiveLines(), to: STDOUT_FILENO, name: "standard output") }
    }
  }

  static var screenshot: Subcommand {
    Subcommand(
      name: "screenshot", summary: "Save what the overlay shows, on a transparent screen.", flags: [.output],
      examples: ["kiosk-notify screenshot -o banners.png"]
    ) { arguments in
      let write = try arguments.output()
      try write(Base64.decode((arguments.request(["cmd": "screenshot"])["png"]?.text ?? "").utf8))
    }
  }

  private static func report(
    _ arguments: Arguments, _ command: String, key: String, heads: [String], cells: (JSON) -> [String]
  ) throws {
    let banners = try arguments.request(["cmd": command])[key] ?? .array([])
    if arguments.has("json") { return try say(banners.line) }
    if banners.items.isEmpty { return try say("No banners.") }
    let rows = banners.items.map { banner in
      let text = ["title", "body"].compactMap { banner[$0]?.text }.filter { !$0.isEmpty }.joined(separator: ": ").cut(
        toBytes: 200)
      let count = banner["count"]?.integer ?? 1
      return cells(banner) + [text + (count > 1 ? " ×\(count)" : "")]
    }
    try say(table: [heads + ["TEXT"]] + rows)
  }

  private static func localTime(_ seconds: Int) -> String {
    var moment = seconds
    var parts = tm()
    var text = [UInt8](repeating: 0, count: 64)
    localtime_r(&moment, &parts)
    let count = strftime(&text, text.count, "%Y-%m-%d %H:%M:%S", &parts)
    return String(decoding: text.prefix(Int(count)), as: UTF8.self)
  }
}
