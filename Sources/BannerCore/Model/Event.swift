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

/// Something that happened on the Stage.
package enum Event: Equatable, Sendable {
  case shown(id: String)
  case action(id: String, key: String)
  case closed(id: String, reason: CloseReason)
  /// A button of the bar was pressed.
  case barAction(key: String)
  case center(isOpen: Bool)
  case bar(BarOperation, depth: Int, title: String?)

  /// The `id` that the bar's presses are reported with.
  package static let barID: String = "bar"

  package var bannerID: String? {
    switch self {
    case .shown(let id), .action(let id, _), .closed(let id, _): id
    case .barAction, .center, .bar: nil
    }
  }

  package var json: JSON {
    switch self {
    case .shown(let id): .compact(["event": "shown", "id": id])
    case .action(let id, let key):
      .compact(["event": "action", "id": id, "key": key, "banner": id == Self.barID ? true : nil])
    case .barAction(let key): .compact(["event": "action", "id": Self.barID, "key": key])
    case .closed(let id, let reason): .compact(["event": "closed", "id": id, "reason": reason.rawValue])
    case .center(let isOpen): .compact(["event": "center", "state": isOpen ? "open" : "closed"])
    case .bar(let operation, let depth, let title):
      .compact(["event": "bar", "do": operation.rawValue, "depth": depth, "title": title ?? ""])
    }
  }
}
