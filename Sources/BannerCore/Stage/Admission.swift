/// Decides which banners are on screen. It works on a copy, so a banner that it lets in and turns out again
/// in one pass is never seen.
struct Admission {
  private let context: Context
  private let layout: Layout
  /// In stacking order.
  private(set) var chosen: [Entry]

  /// Starts from those that show now, less any for which there is no longer a slot or room.
  init(showing: [Entry], layout: Layout, context: Context) {
    (self.context, self.layout, chosen) = (context, layout, showing)
    guard !fits(chosen) else { return }
    chosen = []
    for entry in showing.sorted(by: { !Self.yields($0, before: $1) }) {
      let trial = showing.filter { other in
        other.serial == entry.serial || chosen.contains { $0.serial == other.serial }
      }
      if fits(trial) { chosen = trial }
    }
  }

  var frames: [Rect] { layout.frames(for: chosen) ?? [] }

  /// Lets in those of the queue that may show, in its order.
  mutating func admit(from queue: inout Queue, holding isHeld: (Notice) -> Bool) {
    // Once one is refused, those behind it keep their turn; but a timed one may pass a sticky one.
    var blocked: UInt64 = 0
    for index in queue.entries.indices {
      let notice = queue.entries[index].notice
      let lane = (notice.position.edge * 3 + notice.position.side + 4) * 4 + (notice.isBadge ? 2 : 0)
      guard blocked & ((notice.isSticky ? 1 : 2) << lane) == 0, !isHeld(notice) else { continue }
      if !admit(&queue.entries[index]) { blocked |= (notice.isSticky ? 1 : 3) << lane }
    }
  }

  private mutating func admit(_ entry: inout Entry) -> Bool {
    let notice = entry.notice
    let stack = chosen.filter { $0.notice.position == notice.position && !$0.notice.isBadge }
    let isJammed = stack.allSatisfy(\.notice.isSticky)
    guard notice.isBadge || notice.isCritical || isJammed || stack.count < context.settings.maxVisible else {
      return false
    }
    if entry.face == nil { entry.face = context.measure(entry.card(on: context.screen)) }

    var trial = chosen + [entry]
    var victims = chosen.filter { other in
      !other.notice.isCritical
        && (notice.isCritical || (isJammed && !notice.isSticky && other.notice.isSticky))
    }
    victims.sort { first, second in
      let (near, alsoNear) = (first.notice.position == notice.position, second.notice.position == notice.position)
      if first.notice.isBadge != second.notice.isBadge { return second.notice.isBadge }
      return near != alsoNear ? near : Self.yields(first, before: second)
    }
    var displaced: [Int] = []
    while !fits(trial) {
      guard displaced.count < victims.count else { return false }
      displaced.append(victims[displaced.count].serial)
      trial.removeAll { $0.serial == displaced.last }
    }
    // Some of the first to go may not have been in the way.
    for serial in displaced.dropLast().reversed() {
      let kinder = chosen.filter { $0.serial == serial || !displaced.contains($0.serial) } + [entry]
      guard fits(kinder) else { continue }
      trial = kinder
      displaced.removeAll { $0 == serial }
    }
    chosen = trial
    return true
  }

  /// The less urgent gives way first, and then the newer.
  private static func yields(_ first: Entry, before second: Entry) -> Bool {
    (first.notice.urgency.rank, -first.serial) < (second.notice.urgency.rank, -second.serial)
  }

  private func fits(_ entries: [Entry]) -> Bool {
    entries.allSatisfy { hasSlots(at: $0.notice.position, for: entries) } && layout.frames(for: entries) != nil
  }

  private func hasSlots(at position: Position, for entries: [Entry]) -> Bool {
    var (badges, all, sticky, critical, alarms) = (0, 0, 0, 0, 0)
    for notice in entries.lazy.map(\.notice) where notice.position == position {
      if notice.isBadge {
        badges += 1
        continue
      }
      all += 1
      if notice.isSticky { sticky += 1 }
      if notice.isCritical { critical += 1 }
      if notice.isSticky && notice.isCritical { alarms += 1 }
    }
    let slots = context.settings.maxVisible
    var allowed = slots
    if sticky >= slots || critical == all { allowed += 1 }
    // Nothing displaces an alarm, so when alarms hold the extra slot too, timed banners get one more.
    if alarms > slots && sticky < all { allowed += 1 }
    return all <= allowed && badges <= Limits.badgesAtOnePosition
  }
}
