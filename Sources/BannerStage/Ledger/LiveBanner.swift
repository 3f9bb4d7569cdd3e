/// What is true of a banner wherever it shows, from its arrival to its close. Only the ledger changes it.
final class LiveBanner {
  /// The order of arrival. It stays the same when the banner is replaced or repeated.
  let serial: Int
  var styled: StyledBanner
  var count: Int = 1
  var arrived: Time
  var waitingSince: Time
  var hasShown: Bool = false
  var isClosed: Bool = false
  /// What was left of the timeout at `countingSince`, or is left while the timer is held.
  private var remaining: Time?
  private var countingSince: Time?

  init(serial: Int, styled: StyledBanner, at now: Time) {
    self.serial = serial
    self.styled = styled
    arrived = now
    waitingSince = now
    remaining = styled.timeout
  }

  /// Nil for a sticky banner, and while the timer is held.
  var expiry: Time? { countingSince.flatMap { since in remaining.map { since + $0 } } }

  func setTimer(running: Bool, at now: Time) {
    if let expiry { remaining = expiry - now }
    countingSince = running ? now : nil
  }

  func restartTimer() {
    remaining = styled.timeout
    countingSince = nil
  }
}

/// A banner in history.
struct ClosedBanner {
  let serial: Int
  var styled: StyledBanner
  let count: Int
  let closed: Time
  let reason: CloseReason
  let key: String?
  /// Another banner took its id or its tag.
  var wasReplaced: Bool = false
}
