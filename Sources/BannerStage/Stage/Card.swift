/// Everything that decides how one drawn thing looks: a banner, a row of the centre, a button of the bar.
package struct CardContent: Sendable {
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
    self.banner = banner
    self.style = style
    self.screen = screen
  }
}

/// Content that has been laid out. A stage uses its measurements, and a frame its pixels.
package protocol Card: AnyObject {
  /// No larger than the screen, less the card's margins.
  var size: Size { get }
  /// The buttons, from the card's own corner.
  var buttons: [Rect] { get }
  /// How far the shadow reaches beyond the card.
  var bleed: Int { get }
  /// The card and its shadow, turned for the panel. It is drawn on first use.
  func picture(turned rotation: Rotation) -> Picture
}

package typealias Measure = (CardContent) -> any Card
