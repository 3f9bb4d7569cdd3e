/// The banners that have been taken but wait for a display, an image or a font. Another sender's command about one of
/// them waits too, or a `dismiss` could overtake the banner that it was meant for.
final class PendingShows {
  final class Entry {
    fileprivate let id: String?
    fileprivate var followers: [() -> Void] = []

    fileprivate init(id: String?) { self.id = id }
  }

  private var entries: [Entry] = []

  /// Those that `command` must come after.
  func concerning(_ command: Command) -> [Entry] {
    switch command {
    case .dismissAll, .list: entries
    case .dismiss(let id): entries.filter { $0.id == id }
    case .show(let banner, _): entries.filter { $0.id != nil && $0.id == banner.id }
    default: []
    }
  }

  func add(id: String?) -> Entry {
    entries.append(Entry(id: id))
    return entries[entries.count - 1]
  }

  func finish(_ entry: Entry) {
    entries.removeAll { $0 === entry }
    while !entry.followers.isEmpty { entry.followers.removeFirst()() }
  }

  /// Calls `body` once all of `earlier` have finished.
  func after(_ earlier: [Entry], _ body: @escaping () -> Void) {
    guard let last = earlier.last(where: { entry in entries.contains { $0 === entry } }) else { return body() }
    last.followers.append { [self] in after(earlier, body) }
  }
}
