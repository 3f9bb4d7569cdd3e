/// Why there is nothing to show on, with the remedy.
package struct Outage: Error, Equatable {
  /// There is a display, but it is blanked or unplugged.
  package var isDark: Bool = false
  package let reason: String

  package init(_ reason: String, isDark: Bool = false) { (self.reason, self.isDark) = (reason, isDark) }

  package init(_ error: any Error) { self = error as? Outage ?? Outage("\(error)") }

  static let dark: Outage = Outage("the screen is blanked or unplugged; banners wait for it", isDark: true)
}

package enum DisplayHealth: Equatable {
  case on
  /// Nothing can be seen for now. The display is empty when it comes on again.
  case out(Outage)
  /// No use any more: close it, and look for another.
  case lost(Outage)
}

/// One screen, in one mode. It is made on a worker, and belongs to the loop from `start` on.
package protocol Display: AnyObject {
  var backend: String { get }
  /// The connector, such as HDMI-A-1, if it is known.
  var outputName: String? { get }
  var panel: Size { get }
  /// How the hardware says that the picture must be turned.
  var orientation: Rotation { get }
  var health: DisplayHealth { get }
  var nextWake: Time? { get }

  func start(on loop: EventLoop) throws
  /// Does whatever has come due.
  func service(at now: Time)
  /// When a frame drawn now would be seen; nil if it is too soon for one, and then the loop is woken in time.
  func beginFrame(at now: Time) -> Time?
  /// Shows `frame`, which stays as it is until the next one begins. `band` holds all that it may soon cover.
  func present(_ frame: Frame, damage: Damage, band: Rect, at now: Time)
  /// There is nothing to show. Says whether it can be kept at no cost; if it cannot, it is closed.
  func rest() -> Bool
  /// Ends a rest, and calls `done` once `health` is up to date.
  func wake(then done: @escaping () -> Void)
  /// Leaves the screen as the app has it.
  func close()
}

extension Display {
  package var outputName: String? { nil }
  package func rest() -> Bool { false }
  package func wake(then done: @escaping () -> Void) { done() }
}

/// Spaces frames by a timer, where there is no vblank.
struct Pacer {
  let period: Time
  private var next: Time = .zero
  private var isWaiting: Bool = false

  init(period: Time = Time(micros: 16_667)) { self.period = period }

  var nextWake: Time? { isWaiting ? next : nil }

  mutating func service(at now: Time) { if now >= next { isWaiting = false } }

  mutating func beginFrame(at now: Time) -> Time? {
    isWaiting = now < next
    if isWaiting { return nil }
    next = (now - next < period ? next : now) + period
    return next
  }
}
