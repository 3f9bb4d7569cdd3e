/// How far the picture is turned clockwise on the panel.
package enum Rotation: String, Keyword, Sendable {
  case upright = "0"
  case right = "90"
  case inverted = "180"
  case left = "270"

  package init(quarterTurns: Int) { self = Self.allCases[quarterTurns & 3] }

  package func followed(by other: Rotation) -> Rotation { Rotation(quarterTurns: (degrees + other.degrees) / 90) }

  package var degrees: Int { Int(rawValue) ?? 0 }
  package var inverse: Rotation { self == .right ? .left : self == .left ? .right : self }

  package func turn(_ size: Size) -> Size {
    self == .right || self == .left ? Size(width: size.height, height: size.width) : size
  }

  /// Where an area of a picture of `size` lies once the picture is turned.
  package func turn(_ rect: Rect, in size: Size) -> Rect {
    switch self {
    case .upright: rect
    case .right: Rect(x: size.height - rect.maxY, y: rect.x, size: turn(rect.size))
    case .inverted: Rect(x: size.width - rect.maxX, y: size.height - rect.maxY, size: rect.size)
    case .left: Rect(x: rect.y, y: size.width - rect.maxX, size: turn(rect.size))
    }
  }

  /// The same for a point in the unit square.
  package func turn(unit point: Point) -> Point {
    switch self {
    case .upright: point
    case .right: Point(x: 1 - point.y, y: point.x)
    case .inverted: Point(x: 1 - point.x, y: 1 - point.y)
    case .left: Point(x: point.y, y: 1 - point.x)
    }
  }
}
