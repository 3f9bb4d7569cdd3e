/// A banner on screen: its motion and its timer.
struct Actor {
  /// A finger's hold on the banner.
  struct Grip {
    let finger: Int
    /// Where the banner was when the finger came down.
    let origin: Point
    /// The button that the finger came down on.
    let button: Int?
    /// False if the banner was moving then, or has changed its buttons since.
    var mayPress: Bool
    var pressed: Int?
  }

  var entry: Entry
  var face: any Face
  /// Where it rests.
  private(set) var frame: Rect
  var x: Tween
  var y: Tween
  private(set) var opacity: Tween = Tween(1)
  /// It has closed or gone back to the queue, and only its picture is left.
  private(set) var isLeaving: Bool = false
  var grip: Grip?
  /// When it is, or will be, fully in view.
  private var arrival: Time
  private var countingSince: Time?

  /// Starts the way in. With a `clearPath` it comes from the screen's edge, and otherwise it fades as it moves.
  init(_ entry: Entry, face: any Face, frame: Rect, clearPath: Bool, context: Context) {
    (self.entry, self.face, self.frame, arrival) = (entry, face, frame, context.now)
    (x, y) = (Tween(Double(frame.x)), Tween(Double(frame.y)))
    let wings = wings(clearPath: clearPath, context: context)
    (y, opacity) = (Tween(wings.y), Tween(wings.opacity))
    enter(at: frame, now: context.now)
  }

  private var span: Time { entry.notice.style.animation == .none ? .zero : entry.notice.style.animationTime }
  var motionEnd: Time { max(x.end, y.end, opacity.end) }

  func frame(at time: Time) -> Rect { Rect(x: x[time].whole, y: y[time].whole, size: face.size) }

  /// The y at which it is just out of sight, toward `edge`.
  func offscreenY(edge: Int, screen: Screen) -> Double {
    Double(edge < 0 ? -face.size.height - face.bleed : screen.size.height + face.bleed)
  }

  /// Where it comes from and goes to.
  private func wings(clearPath: Bool, context: Context) -> (y: Double, opacity: Double) {
    let edge = entry.notice.position.edge
    let here = y[context.now]
    guard entry.notice.style.animation == .slide else { return (here, 0) }
    if clearPath && edge != 0 { return (offscreenY(edge: edge, screen: context.screen), 1) }
    return (here + Double((edge == 0 ? 1 : edge) * context.screen.pixels(16)), 0)
  }

  /// Comes fully into view from wherever it is, also when it was on its way out.
  mutating func enter(at frame: Rect, now: Time) {
    isLeaving = false
    opacity.move(to: 1, at: now, over: span)
    rest(at: frame, now: now)
    arrival = max(now, motionEnd)
  }

  /// Moves to a new resting place; under a finger, it goes there once let go.
  mutating func rest(at frame: Rect, now: Time) {
    // A change of width about the same anchor is not a journey.
    if frame.width != self.frame.width && grip == nil { x = Tween(x[now] + Double(frame.x - self.frame.x)) }
    self.frame = frame
    guard grip == nil else { return }
    x.move(to: Double(frame.x), at: now, over: span)
    // One that closes a gap starts gently, and so stays behind the one that is leaving.
    let closesGap = y.end <= now && (Double(frame.y) - y.target) * Double(entry.notice.position.edge) > 0
    y.move(
      to: Double(frame.y), at: now, over: closesGap ? .seconds(span.seconds * 1.5) : span,
      closesGap ? .smooth : .easeOut)
  }

  mutating func leave(clearPath: Bool, context: Context) {
    let wings = wings(clearPath: clearPath, context: context)
    y.move(to: wings.y, at: context.now, over: span, .easeIn)
    // Its neighbours are about to slide over it, so a fading banner goes quickly.
    let isCrossed = entry.notice.style.animation == .slide
    if wings.opacity == 0 { opacity.move(to: 0, at: context.now, over: span, isCrossed ? .easeOut : .easeIn) }
    retire()
  }

  mutating func retire() { (isLeaving, grip, countingSince) = (true, nil, nil) }

  /// Runs the timer if the banner is in full view and untouched, and holds it otherwise.
  mutating func runTimer(at now: Time, isCovered: Bool) {
    if let since = countingSince, let remaining = entry.remaining { entry.remaining = remaining - (now - since) }
    countingSince = !isLeaving && !isCovered && grip == nil && now >= arrival ? now : nil
  }

  mutating func restartTimer() { (entry.remaining, countingSince) = (entry.notice.timeout, nil) }

  var expiry: Time? { countingSince.flatMap { since in entry.remaining.map { since + $0 } } }

  func nextWake(after now: Time) -> Time? {
    isLeaving ? motionEnd : expiry ?? (arrival > now && entry.remaining != nil ? arrival : nil)
  }
}
