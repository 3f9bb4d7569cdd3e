/// A command from the network, checked, with the pictures that the bridge must fetch for it.
package struct Order {
  package var request: Request
  package var urls: [ImageSlot: String] = [:]
  /// How often to fetch the image again.
  package var refresh: Time?

  package init(_ command: Command) { request = Request(command) }

  /// Text is only ever a title.
  package init(text: [UInt8], app: String) throws {
    let title = String(decoding: text, as: UTF8.self).asBannerText.trimmed
    guard !title.isEmpty else { throw Problem(Banner.noContent) }
    var banner = Banner(title: title)
    banner.app = app
    self.init(.show(banner, follows: false))
  }

  /// One JSON command, on any number of lines, or else a title.
  package init(message: [UInt8], app: String) throws {
    guard message.count <= Limits.commandBytes else {
      throw Problem("a command may be \(Limits.commandBytes >> 20) MiB at most")
    }
    let bytes = Array(message.dropFirst(message.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0))
    if Request.isJSON(bytes) { try self.init(json: JSON(parsing: bytes)) } else { try self.init(text: bytes, app: app) }
  }

  package init(json: JSON) throws {
    let fields = try Fields(json)
    // These are Apprise's, or the bridge's own to set.
    let ours = ["refresh", "type", "version", "attachments", "delivery", "stale", "icon-attached", "image-attached"]
    request = try Request(json: .object(json.members.filter { !ours.contains($0.name.keyword) }))
    refresh = try fields.value("refresh") { max(try Time(parsing: $0), .milliseconds(100)) }
    switch request.command {
    case .show(var banner, let follows):
      let appriseStyles: [String: StyleName] = [
        "info": .info, "success": .success, "warning": .warning, "failure": .error,
      ]
      banner.style = banner.style ?? fields["type"]?.text.flatMap { appriseStyles[$0.keyword] }
      for slot in ImageSlot.allCases {
        guard let text = banner[slot], ["http://", "https://"].contains(where: text.prefix(8).lowercased().hasPrefix)
        else { continue }
        urls[slot] = text
        banner[slot] = nil
      }
      if !banner.hasContent { banner.icon = BuiltInIcon.bell.rawValue }
      request.command = .show(banner, follows: follows)
    case .dismiss, .dismissAll, .list, .history, .status, .pause, .resume, .reload, .center, .bar: break
    case .screenshot, .watch, .watchInDetail, .picture, .attach, .wait, .snapshot, .touch:
      throw Problem("\(request.json["cmd"]?.text ?? "") is not allowed through the bridge")
    }
  }

  /// Whether it only asks, so that it is of no use later.
  package var isQuery: Bool { [.list, .history, .status].contains(request.command) }

  package var banner: Banner? { if case .show(let banner, _) = request.command { banner } else { nil } }

  /// By its own fields. Only the daemon knows what its rules and styles will make of it.
  var isPlainlyAnAlarm: Bool {
    banner.map { $0.urgency == .critical || $0.timeout == .never || $0.style == .takeover } ?? false
  }

  package var waitsForClose: Bool {
    get { if case .show(_, let follows) = request.command { follows } else { false } }
    set { if let banner { request.command = .show(banner, follows: newValue) } }
  }

  /// As the spool keeps it.
  package var saved: JSON {
    .compact(["request": request.json, "icon": urls[.icon], "image": urls[.image], "refresh": refresh?.micros])
  }

  package init(saved: JSON) throws {
    request = try Request(json: saved["request"] ?? .null)
    for slot in ImageSlot.allCases { urls[slot] = saved[slot.rawValue]?.text }
    refresh = saved["refresh"]?.integer.map { Time(micros: $0.clamped(to: 100_000...Time.longest.micros)) }
    waitsForClose = false
  }
}
