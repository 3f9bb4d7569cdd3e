/// Everything that decides how one drawn thing looks: a banner, a row of the centre, a button of the bar.
package struct Card {
  package let banner: Banner
  package var style: Style
  package let screen: Screen
  package var picture: Picture?
  /// Small text beside the title: a count or an age.
  package var note: String = ""
  /// The button that a finger is on.
  package var pressed: Int?
  /// The most that it may take of the screen's width.
  package var maxWidth: Int = .max

  package init(_ banner: Banner, style: Style, screen: Screen) {
    (self.banner, self.style, self.screen) = (banner, style, screen)
  }
}

/// A card that has been laid out. The Stage uses its measurements, and the painter its pixels.
package protocol Face: AnyObject {
  /// No larger than the screen, less the card's margins.
  var size: Size { get }
  /// The buttons, from the card's own corner.
  var buttons: [Rect] { get }
  /// How far the shadow reaches beyond the card.
  var bleed: Int { get }
  /// The card and its shadow, turned for the panel. It is drawn on first use.
  func picture(turned rotation: Rotation) -> Picture
}

package typealias Measure = (Card) -> any Face

/// One thing in a scene: a face or, with none, a flat colour.
package struct Layer {
  package let face: (any Face)?
  package let color: Color
  /// Where the picture goes, shadow included.
  package let frame: Rect
  /// The part of it that shows.
  package let visible: Rect
  package let opacity: UInt8

  package func looksLike(_ other: Layer) -> Bool {
    face === other.face && color == other.color && frame == other.frame && visible == other.visible
      && opacity == other.opacity
  }
}

/// What to draw, from the back to the front. It keeps its storage from frame to frame.
package struct Scene {
  package private(set) var layers: [Layer] = []
  package private(set) var size: Size = Size(width: 0, height: 0)

  package init() { layers.reserveCapacity(32) }

  package mutating func reset(size: Size) {
    layers.removeAll(keepingCapacity: true)
    self.size = size
  }

  package mutating func add(_ face: any Face, x: Int, y: Int, opacity: Double = 1, clip: Rect? = nil) {
    add(
      face, color: .clear, frame: Rect(x: x, y: y, size: face.size).grown(by: face.bleed), opacity: opacity, clip: clip)
  }

  package mutating func fill(_ frame: Rect, with color: Color, opacity: Double = 1) {
    if color.alpha > 0 { add(nil, color: color, frame: frame, opacity: opacity, clip: nil) }
  }

  private mutating func add(_ face: (any Face)?, color: Color, frame: Rect, opacity: Double, clip: Rect?) {
    let visible = frame.intersection(Rect(size: size)).intersection(clip ?? frame)
    let alpha = UInt8(clamping: (opacity * 255).whole)
    if visible.isEmpty || alpha == 0 { return }
    layers.append(Layer(face: face, color: color, frame: frame, visible: visible, opacity: alpha))
  }
}

/// What the Stage's parts need in order to lay out and move.
struct Context {
  let now: Time
  let screen: Screen
  let settings: Settings
  let measure: Measure

  var slop: Double { screen.exact(settings.slop) }
  /// The speed, in pixels a second, above which a release is a fling.
  var flingSpeed: Double { 500 * screen.scale }

  func label(_ text: String, style: Style, maxWidth: Int = .max) -> any Face {
    var card = Card(Banner(title: text), style: style, screen: screen)
    card.maxWidth = maxWidth
    return measure(card)
  }
}
