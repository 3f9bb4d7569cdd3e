/// A command that has been taken and is not done.
final class Job {
  /// Which jobs may overtake which. Each class has a worker of its own for images.
  enum Priority: Int, Comparable, CaseIterable {
    case ordinary, sticky, critical

    static func < (first: Priority, second: Priority) -> Bool { first.rawValue < second.rawValue }
  }

  /// Slow work, of which one of a kind is done at a time.
  enum Lane: Hashable {
    case image(Priority)
    case screenshot
  }

  enum State: Equatable {
    case waiting
    /// The number tells this start from an earlier one, whose result is no longer wanted.
    case started(Int)
    case done
  }

  let connection: Connection
  let request: Request
  let reply: Outbox.Message?
  /// What `show` will show.
  var incoming: IncomingBanner?
  /// The descriptor that came with `attach`.
  var socket: Descriptor?
  var priority: Priority = .ordinary
  var survivesDismissAll: Bool = false
  var state: State = .waiting
  /// Earlier jobs, of any sender, that are about the same banner.
  var awaited: [Job] = []

  init(_ request: Request, from connection: Connection, reply: Outbox.Message?) {
    self.request = request
    self.connection = connection
    self.reply = reply
  }

  var hasImage: Bool { incoming?.hasPendingImage == true }
  var lane: Lane? { hasImage ? .image(priority) : request.command == .screenshot ? .screenshot : nil }
  var hasLongReply: Bool { [.list, .history, .screenshot].contains(request.command) }
  /// Whether it only asks, so that its reply need not wait for a save.
  var isQuery: Bool { hasLongReply || request.command == .status }

  var footprint: Int {
    guard case .show(let banner, _) = request.command else { return 0 }
    return [banner.icon, banner.image, banner.title, banner.body].reduce(0) { $0 + ($1?.utf8.count ?? 0) }
  }

  /// Whether it is a later frame of the same camera.
  func supersedes(_ earlier: Job) -> Bool {
    guard case .show(let new, follows: false) = request.command,
      case .show(let old, follows: false) = earlier.request.command,
      new.image != nil, old.image != nil, new.id != nil || new.tag != nil
    else { return false }
    return new.id == old.id && new.tag == old.tag && new.app == old.app && new.urgency == old.urgency
  }

  /// Whether this job and an earlier one may mean the same banner, so that their order matters.
  func concerns(_ earlier: Job) -> Bool {
    switch (earlier.request.command, request.command) {
    case (.show, .list): earlier.state != .waiting
    case (.show, .dismissAll): !earlier.survivesDismissAll
    case (.dismissAll, .show): !survivesDismissAll
    case (.show(let banner, _), .dismiss(let id)), (.dismiss(let id), .show(let banner, _)):
      banner.id == id || banner.tag == id
    case (.show(let first, _), .show(let second, _)):
      (first.id != nil && first.id == second.id)
        || (first.tag != nil && first.tag == second.tag && first.app == second.app)
    default: false
    }
  }
}
