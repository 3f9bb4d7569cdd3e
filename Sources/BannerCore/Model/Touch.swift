/// What a finger has just done.
public enum TouchPhase: String, Keyword, Sendable {
  case down, move, up, cancel
}

/// One report about one finger, in pixels of the screen as the viewer sees it.
package struct Touch: Sendable {
  package typealias Phase = TouchPhase

  package let phase: Phase
  package let finger: Int
  package let point: Point
  /// When the device saw it. Speeds come from these, so a late delivery does not turn a drag into a flick.
  package let time: Time

  package init(_ phase: Phase, finger: Int, point: Point, time: Time) {
    self.phase = phase
    self.finger = finger
    self.point = point
    self.time = time
  }
}
