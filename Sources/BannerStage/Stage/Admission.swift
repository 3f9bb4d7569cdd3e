/// A banner that has been measured for one screen.
struct Candidate {
  let live: LiveBanner
  /// What `card` was made from.
  let styled: StyledBanner
  let look: Look
  let card: any Card
}

extension Candidate {
  init(_ shown: VisibleBanner) { self.init(live: shown.live, styled: shown.styled, look: shown.look, card: shown.card) }

  /// Measures a banner, unless one of those that are `known` will do.
  init(_ live: LiveBanner, row: Size? = nil, known: [Candidate], context: Context) {
    let look = Look(of: live, row: row, at: context.now)
    let card = known.first { $0.styled === live.styled && $0.look == look }?.card
    self.init(live: live, styled: live.styled, look: look, card: card ?? look.card(for: live, context: context))
  }
}

/// Decides which banners are on one screen.
///
/// It starts from those that show, and offers a place to each that waits, in the queue's order. A banner gets one if
/// its position has a free slot and `Layout` finds room for all. If not, it may displace others: a critical banner
/// displaces any that is not, and a timed one displaces sticky ones that hold every slot. The fewest are displaced
/// that make room, those at its own position first, and then the least urgent and newest.
///
/// Once a banner is refused, those behind it in its lane keep their turn, or small banners would starve a large one.
/// The exception is that a timed banner may pass a sticky one, which may have to wait for ever.
///
/// For example, with three slots, stickies A, B and C showing, and stickies D and E and a timed F waiting: D takes the
/// one extra slot that a stack of stickies has, and E is refused. F passes E, and displaces D, the newest. When F has
/// expired, D comes back.
///
/// It works on a copy, so a banner that it lets in and turns out again in one pass is never seen.
struct Admission {
  /// Banners that compete for the same slots.
  private struct Lane {
    let position: Position
    let isBadge: Bool
    /// Whether timed banners are kept back too, and not only sticky ones.
    let isClosedToAll: Bool

    func holdsBack(_ traits: StyledBanner.Traits) -> Bool {
      position == traits.position && isBadge == traits.isBadge && (isClosedToAll || traits.isSticky)
    }
  }

  private let context: Context
  private let layout: Layout
  /// In stacking order.
  private(set) var chosen: [Candidate]
  private(set) var refused: [Candidate] = []
  /// Where each of `chosen` rests.
  private(set) var frames: [Rect] = []
  private var closedLanes: [Lane] = []

  /// Starts from those that show now, less any for which there is no longer a slot or room.
  init(showing: [Candidate], layout: Layout, context: Context) {
    self.context = context
    self.layout = layout
    chosen = []
    guard !choose(showing) else { return }
    for candidate in showing.sorted(by: { !Self.yields($0, before: $1) }) {
      let trial = showing.filter { other in other.live === candidate.live || chosen.contains { $0.live === other.live }
      }
      choose(trial)
    }
  }

  /// Lets in those of a queue that may show, in its order. Some may have been `measured` already.
  mutating func admit(from queue: Queue, measured: [Candidate], where mayShow: (LiveBanner) -> Bool) {
    for (index, traits) in queue.traits.enumerated() where !closedLanes.contains(where: { $0.holdsBack(traits) }) {
      let banner = queue.banners[index]
      guard mayShow(banner), !admit(banner, measured: measured) else { continue }
      closedLanes.append(Lane(position: traits.position, isBadge: traits.isBadge, isClosedToAll: !traits.isSticky))
    }
  }

  /// Takes these if they fit, and says whether they do.
  @discardableResult
  private mutating func choose(_ candidates: [Candidate]) -> Bool {
    guard hasSlots(for: candidates), let found = layout.frames(for: candidates) else { return false }
    chosen = candidates
    frames = found.banners
    return true
  }

  private mutating func admit(_ banner: LiveBanner, measured: [Candidate]) -> Bool {
    let styled = banner.styled
    let stack = chosen.filter { $0.styled.position == styled.position && !$0.styled.isBadge }
    let isJammed = stack.allSatisfy(\.styled.isSticky)
    guard styled.showsAnyway || isJammed || stack.count < context.settings.maxVisible else { return false }
    let candidate = Candidate(banner, known: measured, context: context)
    guard let trial = makeRoom(for: candidate, displacing: victims(of: styled, isJammed: isJammed)) else {
      refused.append(candidate)
      return false
    }
    return choose(trial)
  }

  /// Those that a newcomer may displace, the first to go first.
  private func victims(of newcomer: StyledBanner, isJammed: Bool) -> [Candidate] {
    let displacesSticky = isJammed && !newcomer.isSticky
    let victims = chosen.filter {
      !$0.styled.isCritical && (newcomer.isCritical || (displacesSticky && $0.styled.isSticky))
    }
    return victims.sorted { first, second in
      let isFirstNear = first.styled.position == newcomer.position
      let isSecondNear = second.styled.position == newcomer.position
      if first.styled.isBadge != second.styled.isBadge { return second.styled.isBadge }
      return isFirstNear != isSecondNear ? isFirstNear : Self.yields(first, before: second)
    }
  }

  /// Those that show once `newcomer` does; nil if it cannot.
  private func makeRoom(for newcomer: Candidate, displacing victims: [Candidate]) -> [Candidate]? {
    func trial(without displaced: some Sequence<Candidate>) -> [Candidate] {
      chosen.filter { other in !displaced.contains { $0.live === other.live } } + [newcomer]
    }
    guard let count = (0...victims.count).first(where: { fits(trial(without: victims.prefix($0))) }) else { return nil }
    var displaced = Array(victims.prefix(count))
    // Some of the first to go may not have been in the way.
    for victim in displaced.dropLast().reversed() {
      let fewer = displaced.filter { $0.live !== victim.live }
      if fits(trial(without: fewer)) { displaced = fewer }
    }
    return trial(without: displaced)
  }

  /// The less urgent gives way first, and then the newer.
  private static func yields(_ first: Candidate, before second: Candidate) -> Bool {
    (first.styled.urgency.rank, -first.live.serial) < (second.styled.urgency.rank, -second.live.serial)
  }

  private func fits(_ candidates: [Candidate]) -> Bool {
    hasSlots(for: candidates) && layout.frames(for: candidates) != nil
  }

  private func hasSlots(for candidates: [Candidate]) -> Bool {
    let traits = candidates.map(\.styled.traits)
    return traits.allSatisfy { hasSlots(at: $0.position, for: traits) }
  }

  private func hasSlots(at position: Position, for banners: [StyledBanner.Traits]) -> Bool {
    func count(where matches: (StyledBanner.Traits) -> Bool) -> Int {
      banners.count { $0.position == position && !$0.isBadge && matches($0) }
    }
    guard banners.count(where: { $0.position == position && $0.isBadge }) <= Limits.badgesAtOnePosition else {
      return false
    }
    // Beside the alarms' rows, one banner shows at a time.
    let slots = layout.panel?.position == position ? 1 : context.settings.maxVisible
    let all = count { _ in true }
    let sticky = count { $0.isSticky }
    var allowed = slots
    if sticky >= slots || count(where: { $0.isCritical }) == all { allowed += 1 }
    // Nothing displaces a critical banner, so when sticky ones hold the extra slot too, timed banners get one more.
    if count(where: { $0.isSticky && $0.isCritical }) > slots, sticky < all { allowed += 1 }
    return all <= allowed
  }
}
