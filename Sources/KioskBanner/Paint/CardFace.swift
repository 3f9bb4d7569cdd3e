/// A laid-out card, drawn once when it is first seen.
final class CardFace: Face {
  let layout: CardLayout
  let bleed: Int
  private let painter: Painter
  private let plate: Plate
  private var drawn: (picture: Picture, rotation: Rotation)?

  var size: Size { layout.size }
  var buttons: [Rect] { layout.buttons }

  init(layout: CardLayout, painter: Painter) {
    let style = layout.style
    let screen = layout.screen
    var plate = Plate(color: style.fill, radius: screen.pixels(style.radius))
    plate.shadow = min(screen.pixels(style.shadow), screen.pixels(64), 256)
    if plate.shadow > 0 && plate.radius > 0 {
      (plate.edge, plate.edgeWidth) = (style.foreground.faded(to: 0.13), max(1, screen.pixels(0.75)))
      if layout.isCritical { (plate.edge, plate.edgeWidth) = (style.accent, max(1, screen.pixels(2))) }
    }
    (self.layout, self.painter, self.plate, bleed) = (layout, painter, plate, plate.bleed)
  }

  func picture(turned rotation: Rotation) -> Picture {
    if let drawn, drawn.rotation == rotation { return drawn.picture }
    let picture = draw().turned(rotation)
    drawn = (picture, rotation)
    return picture
  }

  private func draw() -> Picture {
    let card = Rect(x: bleed, y: bleed, size: size)
    let picture = Picture(unfilled: card.grown(by: bleed).size)
    let style = layout.style
    let screen = layout.screen
    func draw(_ color: Color, radius: Int, at frame: Rect) {
      painter.draw(
        Plate(color: color, radius: radius), at: frame.moved(x: bleed, y: bleed).intersection(card), on: picture)
    }
    painter.draw(plate, at: card, on: picture, blending: false)
    drawIcon(at: layout.iconFrame.moved(x: bleed, y: bleed), on: picture, clip: card)
    if let (track, done) = layout.progress {
      draw(style.foreground.faded(to: 0.2), radius: track.height, at: track)
      draw(style.accent, radius: track.height, at: done)
    }
    for (index, button) in buttons.enumerated() {
      draw(style.foreground.faded(to: index == layout.pressed ? 0.34 : 0.13), radius: screen.pixels(11), at: button)
    }
    // Light text on a see-through card needs something dark behind it when the app is light too.
    let needsShade = layout.isSeeThrough && style.foreground.isLight
    for text in layout.texts {
      let frame = text.frame.moved(x: bleed, y: bleed)
      if needsShade {
        let shade = Color.black.with(opacity: 0.45)
        let drop = max(1, screen.pixels(0.8))
        text.block.draw(
          on: picture, in: frame.moved(y: drop), text.alignment, color: shade, clip: card, picturesToo: false)
      }
      text.block.draw(on: picture, in: frame, text.alignment, color: text.color, clip: card)
    }
    return picture
  }

  private func drawIcon(at frame: Rect, on picture: Picture, clip: Rect) {
    guard !frame.isEmpty else { return }
    let ink = layout.style.iconColor ?? layout.style.accent
    let image = layout.picture?.scaled(to: frame.size)
    if let image, layout.style.icon.map(IconLoader.isSymbolic) == true {
      picture.fill(Mask(alphaOf: image), with: ink, x: frame.x, y: frame.y, clip: clip)
    } else if let image {
      image.roundCorners(
        radius: min(Double(min(frame.width, frame.height)) * 0.2, layout.screen.exact(layout.style.radius) * 0.6))
      picture.draw(image, x: frame.x, y: frame.y, clip: clip)
    } else if let name = layout.style.icon, let mask = painter.mask(ofIcon: name, side: frame.height) {
      picture.fill(mask, with: ink, x: frame.x, y: frame.y, clip: clip)
    }
  }
}
