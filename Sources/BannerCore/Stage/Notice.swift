/// A banner with its id, its image, and everything that the config decides for it.
package final class Notice: Sendable {
  package let id: String
  package let banner: Banner
  package let picture: Picture?
  let styleName: String
  let style: Style
  let position: Position
  /// Nil for a sticky banner.
  let timeout: Time?
  let urgency: Urgency
  let isBadge: Bool
  /// These let a search of the queue compare numbers, not strings.
  let idHash: Int
  let textHash: Int

  init(id: String, banner: Banner, picture: Picture?, settings: Settings) {
    (self.id, self.banner, self.picture) = (id, banner, picture)
    styleName = settings.styleName(for: banner)
    style = settings.style(for: banner)
    position = banner.position ?? style.position ?? settings.position
    timeout = (banner.timeout ?? (banner.urgency == .critical ? .never : style.timeout ?? settings.timeout)).span
    (urgency, isBadge) = (banner.urgency, style.isBadge)
    idHash = id.hashValue
    textHash = banner.title.hashValue &* 31 &+ banner.body.hashValue
  }

  var isSticky: Bool { timeout == nil }
  var isCritical: Bool { urgency == .critical }
  /// Whether it must outlive the daemon.
  var isDurable: Bool { isSticky || isCritical }

  /// Whether `other`, which has no id of its own, says the same thing again.
  func isRepeated(by other: Notice) -> Bool {
    guard textHash == other.textHash, banner.id == nil, isBadge == other.isBadge,
      banner.title == other.banner.title, banner.body == other.banner.body
    else { return false }
    let hasText = !banner.title.isEmpty || !banner.body.isEmpty
    // A question keeps its own buttons, or its sender would get an answer that it never offered.
    return banner.actions == other.banner.actions
      && (hasText || (banner.icon == other.banner.icon && picture === other.picture))
  }
}

/// A banner's life, from its arrival to its close.
struct Entry {
  /// The order of arrival; it also names the entry while its id's banner is replaced.
  let serial: Int
  var notice: Notice
  var count: Int = 1
  var arrived: Time
  var waitingSince: Time
  /// What is left of the timeout.
  var remaining: Time?
  var hasShown: Bool = false
  /// Made when the entry is first considered for the screen.
  var face: (any Face)?

  init(serial: Int, notice: Notice, at now: Time) {
    (self.serial, self.notice, arrived, waitingSince, remaining) = (serial, notice, now, now, notice.timeout)
  }

  func card(on screen: Screen, pressed: Int? = nil) -> Card {
    var card = Card(notice.banner, style: notice.style, screen: screen)
    // A level, such as the volume, that moves again is no repeat to count.
    let isLevel = notice.banner.progress != nil && notice.banner.title.isEmpty && notice.banner.body.isEmpty
    (card.picture, card.note, card.pressed) = (notice.picture, count > 1 && !isLevel ? "×\(count)" : "", pressed)
    return card
  }
}

/// A closed banner, in history.
struct Record {
  let serial: Int
  var notice: Notice
  let count: Int
  let closed: Time
  let reason: CloseReason
  let key: String?
}
