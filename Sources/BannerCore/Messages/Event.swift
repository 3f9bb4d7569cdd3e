/// Why a banner left.
public enum CloseReason: String, Keyword, Sendable {
  /// Its timeout ran out.
  case expired
  /// A finger tapped it.
  case tapped
  /// A finger swiped it away.
  case swiped
  /// One of its buttons was pressed.
  case action
  /// A command removed it.
  case dismissed
  /// It waited too long, or the queue was full.
  case dropped
}

/// Something that happened, as watchers are told of it.
package enum Event: Equatable, Sendable {
  case shown(id: String)
  case action(id: String, key: String)
  case closed(id: String, reason: CloseReason)
  /// A button of the bar was pressed.
  case barAction(key: String)
  case center(isOpen: Bool)
  case bar(BarOperation, depth: Int, title: String)
  /// Another sender has replaced a banner that this one follows.
  case replaced(id: String)
  /// The first event that a watcher gets.
  indirect case ready(Status)
  indirect case display(Status)
  case error(message: String)
  /// In a script, a touch that the app would get.
  case forwarded(TouchPhase, finger: Int, point: Point)

  private enum Name: String, Keyword {
    case shown, action, closed, center, bar, replaced, ready, display, error, forwarded
  }

  /// The `id` that the bar's presses are reported with.
  package static let barID: String = "bar"

  package var bannerID: String? {
    switch self {
    case .shown(let id), .action(let id, _), .closed(let id, _), .replaced(let id): id
    case .barAction, .center, .bar, .ready, .display, .error, .forwarded: nil
    }
  }

  package var json: JSON {
    switch self {
    case .shown(let id): .compact(["event": Name.shown.rawValue, "id": id])
    case .action(let id, let key):
      .compact(["event": Name.action.rawValue, "id": id, "key": key, "banner": id == Self.barID ? true : nil])
    case .barAction(let key): .compact(["event": Name.action.rawValue, "id": Self.barID, "key": key])
    case .closed(let id, let reason): .compact(["event": Name.closed.rawValue, "id": id, "reason": reason.rawValue])
    case .center(let isOpen): .compact(["event": Name.center.rawValue, "state": isOpen ? "open" : "closed"])
    case .bar(let operation, let depth, let title):
      .compact(["event": Name.bar.rawValue, "do": operation.rawValue, "depth": depth, "title": title])
    case .replaced(let id): .compact(["event": Name.replaced.rawValue, "id": id])
    case .ready(let status): JSON.compact(["event": Name.ready.rawValue]).adding(status.json)
    case .display(let status): JSON.compact(["event": Name.display.rawValue]).adding(status.json)
    case .error(let message): .compact(["event": Name.error.rawValue, "message": message])
    case .forwarded(let phase, let finger, let point):
      .compact([
        "event": Name.forwarded.rawValue, "phase": phase.rawValue, "finger": finger, "x": point.x, "y": point.y,
      ])
    }
  }

  /// Nil for an event that this release does not know.
  package init?(json: JSON) {
    guard let name: Name = json.word("event") else { return nil }
    let id = json.string("id")
    switch name {
    case .shown: self = .shown(id: id)
    case .action where id == Self.barID && !json.flag("banner"): self = .barAction(key: json.string("key"))
    case .action: self = .action(id: id, key: json.string("key"))
    case .closed: self = .closed(id: id, reason: json.word("reason") ?? .dismissed)
    case .center: self = .center(isOpen: json.string("state") == "open")
    case .bar: self = .bar(json.word("do") ?? .set, depth: json.count("depth"), title: json.string("title"))
    case .replaced: self = .replaced(id: id)
    case .ready: self = .ready(Status(json: json))
    case .display: self = .display(Status(json: json))
    case .error: self = .error(message: json.string("message"))
    case .forwarded:
      let point = Point(x: json.real("x") ?? 0, y: json.real("y") ?? 0)
      self = .forwarded(json.word("phase") ?? .cancel, finger: json.count("finger"), point: point)
    }
  }
}
